// Between the public types and the runtime's.
#pragma once

#include <backstop/backtrace.h>
#include <backstop/error.h>
#include <backstop/types.h>

#include <span>
#include <vector>

#include "runtime/module/module.h"
#include "runtime/module/trap_kind.h"
#include "runtime/module/type_registry.h"
#include "runtime/module/types.h"
#include "runtime/unwind/frame_walker.h"

namespace backstop::detail {

ValueType to_public(rt::ValueType type);
std::vector<ValueType> to_public(std::span<const rt::ValueType> types);
FuncType to_public(const rt::DefinedType& type);
TableType to_public(const rt::TableType& type);
MemoryType to_public(const rt::MemoryType& type);
GlobalType to_public(const rt::GlobalType& type);
TrapKind to_public(rt::TrapKind kind);
Backtrace to_public(const rt::Backtrace& backtrace);

// The type of an entry in one of the module's index spaces.
ExternType extern_type(const rt::Module& module, rt::ExternalKind kind, uint32_t index);

// These throw UsageError for a type that is not valid, or that the host cannot declare.
rt::ValueType to_runtime(ValueType type);
rt::TypeHandle to_runtime(const FuncType& type);
rt::TableType to_runtime(const TableType& type);
rt::MemoryType to_runtime(const MemoryType& type);

rt::TrapKind to_runtime(TrapKind kind);

}  // namespace backstop::detail
