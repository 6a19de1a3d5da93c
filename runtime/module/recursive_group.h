// Owns defined types that may refer to each other. A group is filled in place, so that those
// references are plain addresses, and then exchanged for the canonical group of its structure.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/module/type_registry.h"
#include "runtime/module/types.h"

namespace backstop::rt {

class RecursiveGroup : public std::enable_shared_from_this<RecursiveGroup> {
 public:
  explicit RecursiveGroup(uint32_t size);
  ~RecursiveGroup();
  RecursiveGroup(const RecursiveGroup&) = delete;
  RecursiveGroup& operator=(const RecursiveGroup&) = delete;

  DefinedType& type(uint32_t position) { return members_[position].type; }
  TypeHandle handle(uint32_t position) const;

  // Derives the ancestry and layout of a type whose declaration has been filled in. `supertype` is
  // null or complete.
  void complete(uint32_t position, const DefinedType* supertype);

  // The equivalent group that is alive, which becomes this one if there is none. Every type must be
  // complete.
  std::shared_ptr<const RecursiveGroup> canonical();

 private:
  struct Member {
    DefinedType type;
    // The ancestry of its subtypes, made for the first of them.
    mutable std::unique_ptr<const DefinedType*[]> lineage;
  };

  const DefinedType* const* lineage_of(const DefinedType& type) const;

  void add_to_key(uint64_t word);
  void add_to_key(const DefinedType& referenced);
  void add_to_key(ValueType type);
  void add_to_key(const Member& member);
  void release_dependencies();

  std::vector<Member> members_;
  std::vector<TypeHandle> dependencies_;
  std::string key_;  // Equal exactly for equivalent groups.
};

}  // namespace backstop::rt
