// asmjit, with the names of the release in Debian 12, whichever release is installed.
#pragma once

#include <asmjit/core.h>  // IWYU pragma: export

// Release 1.18 renamed its functions.
#if ASMJIT_LIBRARY_VERSION >= 0x011200
// NOLINTBEGIN(readability-identifier-naming)
#define addEncodingOptions add_encoding_options
#define addFlags add_flags
#define baseId base_id
#define cmovccFromCond cmovcc_from_cond
#define dataSize data_size
#define embedUInt64 embed_uint64
#define embedUInt8 embed_uint8
#define emitOpArray emit_op_array
#define handleError handle_error
#define hasAVX2 has_avx2
#define hasBaseLabel has_base_label
#define hasBaseReg has_base_reg
#define hasBMI has_bmi
#define hasBMI2 has_bmi2
#define hasFMA has_fma
#define hasIndexReg has_index_reg
#define hasLZCNT has_lzcnt
#define hasPOPCNT has_popcnt
#define indexId index_id
#define isMem is_mem
#define isNone is_none
#define isReg is_reg
#define isValid is_valid
#define jccFromCond jcc_from_cond
#define kErrorInvalidDisplacement Error::kInvalidDisplacement
#define kErrorOutOfMemory Error::kOutOfMemory
#define labelOffset label_offset
#define negateCond negate_cond
#define newLabel new_label
#define reverseCond reverse_cond
#define setErrorHandler set_error_handler
#define setIndex set_index
#define setInlineComment set_inline_comment
#define setLogger set_logger
#define textSection text_section
#define valueAs value_as
// NOLINTEND(readability-identifier-naming)
#endif
