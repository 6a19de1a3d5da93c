#include "emscripten/closure/fingerprints.h"

#include <array>

#include "runtime/module/lasting.h"

namespace backstop::emscripten::closure {
namespace {

template <Clue::Kind kind>
constexpr Clue clue(std::string_view text) {
  return {kind, text};
}

constexpr auto has = clue<Clue::Kind::has>;
constexpr auto lacks = clue<Clue::Kind::lacks>;
constexpr auto reaches = clue<Clue::Kind::reaches>;
constexpr auto avoids = clue<Clue::Kind::avoids>;
constexpr auto precedes = clue<Clue::Kind::precedes>;
constexpr auto shares_with = clue<Clue::Kind::shares_with>;
constexpr auto published = clue<Clue::Kind::published>;

// A system call returns an error negated, and a function of WASI as it is.
constexpr Clue is_call = has("throw _;return-_._}");
constexpr Clue is_wasi = has("throw _;return _._}");

// What the first parameter is: a path, a descriptor, or the directory of a path.
constexpr std::string_view decodes_path = "A?_(_,A):'' | A=_(A)";
constexpr Clue takes_path = has(decodes_path);
constexpr Clue takes_no_path = lacks(decodes_path);
constexpr Clue takes_no_stream = lacks("A.node | A.path");
constexpr Clue takes_stream = has("var _=_(A)");
constexpr Clue takes_directory = reaches("-100===");

constexpr Clue writes_stat = reaches("]=_.dev");
constexpr Clue writes_statfs = reaches("_.blocks~_.files | +28>>2]=42");
constexpr std::string_view keeps_link = "^{return _(A,!0)} | ^{return _.stat(A,!0)} | (_,{_:!1})";
constexpr Clue sets_mode = reaches("{mode:_&4095|");
constexpr Clue sets_owner = reaches("{timestamp:Date.now()");
constexpr Clue sets_size = reaches("{size:_,timestamp:");
constexpr Clue may_search = reaches(",'x')");
constexpr Clue removes_nothing = avoids(".rmdir( | .unlink(");
constexpr Clue walks_vectors = reaches("+4>>2];_+=8 | +(8*_+4)>>2]");
constexpr std::string_view checks_mapping = "0===(_&2)&&2!==(";
constexpr std::string_view mapping_signatures = "iiiiiij iiiiiii iiiiiiii";
constexpr std::string_view throws_exit_status = ",new _(A))";
constexpr std::string_view forgets_keepalive = "^{_=!1;_=0";
constexpr std::string_view leaves_thread = "throw _(A),'unwind'";
constexpr Clue throws = has(";throw _} | ;throw _._(_)}");
constexpr Clue prints_text = has("^{return _(A?_(_,A):'')} | ^{return _(_(A))} | ^{_(_(A))}");

// clang-format off
std::vector<ImportFingerprint> make_import_fingerprints() {
  return {
    // Exceptions and longjmp.
    {invoke_family, "", {has("=#();try{"), has("catch(_){#(_);~#(1,0)")}},
    {"_emscripten_throw_longjmp", "v", {has("^{throw Infinity} | ^{throw _._(Infinity)}")}},
    {"__cxa_allocate_exception", "ii", {has("^{return #(A+24)+24}")}},
    {"__cxa_begin_catch", "ii", {has("=new _(A);"), has("--"), has(".push(_);")}},
    {"__cxa_current_primary_exception", "i", {has(".length)return 0;~.length-1];#(_._);")}},
    {"__cxa_current_exception_type", "i", {has(".length?_[_[_.length-1]._+4>>2]:0}")}},
    {"__cxa_end_catch", "v", {has("^{#(0~.pop();")}},
    {catch_family, "", {reaches("if(#(_,_,_._+16))")}},
    {"__cxa_free_exception", "vi", {has("#((new _(A))._)}")}},
    {"__cxa_rethrow", "v", {has("'no exception to throw'")}},
    {"__cxa_rethrow_primary_exception", "vi",
     {has("new _(A)"), reaches("'no exception to throw'")}},
    {"__cxa_throw", "viii", {has("new _(A)"), has("+8>>2]=C | (B,C)"), throws}},
    {"__cxa_uncaught_exceptions", "i", {has("^{return _}"), shares_with("__cxa_throw")}},
    {"__resumeException", "vi", {has("^{_||=A;throw | ^{_||(_=A);throw"), throws}},
    {"llvm_eh_typeid_for", "ii", {has("^{return A}")}},
    {"getTempRet0", "i", {has("^{return _}"), published("setThrew"), shares_with("")}},
    {"setTempRet0", "vi", {has("^{_=A}"), published("setThrew"), shares_with("getTempRet0")}},

    // Paths.
    {"__syscall_chdir", "ii", {is_call, takes_path, may_search, removes_nothing, lacks("(A.path")}},
    {"__syscall_chmod", "iii", {is_call, takes_path, takes_no_stream, sets_mode}},
    {"__syscall_faccessat", "iiiii", {is_call, takes_directory, reaches("&-8)return-28")}},
    {"__syscall_fchmodat2", "iiiii", {is_call, takes_directory, has("D&=256 | D&256"), sets_mode}},
    {"__syscall_fchownat", "iiiiii", {is_call, takes_directory, has("E&=256"), sets_owner}},
    {"__syscall_getcwd", "iii", {is_call, has("0===B)return-28~return-68")}},
    {"__syscall_lstat64", "iii", {is_call, takes_path, writes_stat, has("(A,!0)")}},
    {"__syscall_lstat64", "iii", {is_call, takes_path, writes_stat, reaches(keeps_link)}},
    {"__syscall_mkdirat", "iiii", {is_call, takes_directory, reaches("|16384"), removes_nothing}},
    {"__syscall_mknodat", "iiiii", {is_call, takes_directory, has("case 49152:")}},
    {"__syscall_newfstatat", "iiiii", {is_call, takes_directory, has("D&256"), writes_stat}},
    {"__syscall_openat", "iiiii", {is_call, takes_directory, has("=D?"), has(").fd}")}},
    {"__syscall_readlinkat", "iiiii",
     {is_call, takes_directory, has("0>=D)return-28"), reaches(".readlink(")}},
    {"__syscall_renameat", "iiiii", {is_call, takes_directory, reaches(".rename(")}},
    {"__syscall_rmdir", "ii", {is_call, takes_path, reaches(".rmdir("), avoids(".unlink(")}},
    {"__syscall_stat64", "iii",
     {is_call, takes_path, takes_no_stream, writes_stat, reaches("(_,{_:!0}) | (_,{_:!B})"),
      lacks("(_,!0) | .lstat"), avoids(keeps_link)}},
    {"__syscall_statfs64", "iiii", {is_call, has("A?_(_,A):'' | A&&_(_,A)"), writes_statfs}},
    {"__syscall_symlink", "iii", {is_call, takes_path, reaches(".symlink(")}},
    {"__syscall_symlinkat", "iiii", {is_call, takes_path, takes_directory, reaches(".symlink(")}},
    {"__syscall_truncate64", "iij iiii",
     {is_call, takes_path, takes_no_stream, sets_size, lacks(".fd}")}},
    {"__syscall_unlinkat", "iiii", {is_call, takes_directory, has("512===C"), reaches(".unlink(")}},
    {"__syscall_utimensat", "iiiii", {is_call, takes_directory, has("C+=16 | C+=8"), has("1E3*")}},
    {"_emscripten_fs_load_embedded_files", "vi", {has("^{do{~A+=4"), has("}while(_[A>>2])}")}},

    // Early releases do not name a directory.
    {"__syscall_mkdir", "iii", {is_call, takes_path, reaches("|16384"), removes_nothing}},
    {"__syscall_mknod", "iiii", {is_call, takes_path, reaches("case 49152:")}},
    {"__syscall_open", "iiii", {is_call, has("_=C;try{"), has("=C?"), has(").fd}")}},
    {"__syscall_readlink", "iiii", {is_call, takes_path, has("0>=C)"), reaches(".readlink(")}},
    {"__syscall_rename", "iii", {is_call, takes_path, reaches(".rename(")}},
    {"__syscall_unlink", "ii", {is_call, takes_path, reaches(".unlink("), avoids(".rmdir(")}},

    // Descriptors.
    {"__syscall__newselect", "iiiiii", {is_call, has("1<<_%32")}},
    {"__syscall_dup", "ii", {is_call, takes_stream, takes_no_path, has(".fd}")}},
    {"__syscall_dup3", "iiii", {is_call, has(".fd===B)return-28")}},
    {"__syscall_fadvise64", "iijji iiiiiii", {has("^{return 0}"), precedes("__syscall_")}},
    {"__syscall_fallocate", "iiijj iiiiiii", {is_call, has("isNaN("), reaches("-138 | _(138)")}},
    {"__syscall_fchdir", "ii", {is_call, takes_stream, takes_no_path, has(".path"), may_search}},
    {"__syscall_fchmod", "iii", {is_call, takes_no_path, sets_mode}},
    {"__syscall_fchown32", "iiii",
     {is_call, has("var _=_(A) | .fchown(A"), takes_no_path, sets_owner}},
    {"__syscall_fcntl64", "iiii", {is_call, has("switch(B){case 0:"), has(".flags|=")}},
    {"__syscall_fdatasync", "ii", {is_call, has("^{try{return _(A),0}")}},
    {"__syscall_fstat64", "iii", {is_call, takes_no_path, writes_stat}},
    {"__syscall_fstatfs64", "iiii",
     {is_call, has("try{var _=_(A);_(C, | _(A).node | try{return _(A),_(0, | try{_(A);try{"),
      takes_no_path, writes_statfs}},
    {"__syscall_ftruncate64", "iij iiii", {is_call, takes_no_path, has("isNaN("), sets_size}},
    {"__syscall_getdents64", "iiii", {is_call, has("/280")}},
    {"__syscall_ioctl", "iiii", {is_call, has("case 21505:")}},
    {"__syscall_pipe", "ii",
     {is_call, has("0==A)throw new _(21) | 0==A)throw new _._(21)"), reaches(".pipe=")}},
    {"__syscall_poll", "iiii", {is_call, has("A+8*_"), has("+6>>1]=")}},
    {"fd_close", "ii", {is_wasi, takes_stream, reaches(".close("), lacks(".fsync")}},
    {"fd_fdstat_get", "iii", {is_wasi, has(".tty?2:")}},
    {"fd_pread", "iiiiji iiiiiii", {is_wasi, walks_vectors, reaches(".read("), avoids(".write(")}},
    {"fd_pwrite", "iiiiji iiiiiii", {is_wasi, walks_vectors, reaches(".write("), avoids(".read(")}},
    {"fd_read", "iiiii", {is_wasi, walks_vectors, reaches(".read("), avoids(".write(")}},
    {"fd_seek", "iijii iiiiii", {is_wasi, has(".position"), has("&&0===_&&0===_&&")}},
    {"fd_sync", "ii", {is_wasi, has(".fsync")}},
    {"fd_write", "iiiii", {is_wasi, walks_vectors, reaches(".write("), avoids(".read(")}},
    {"_mmap_js", "", {is_call, reaches(checks_mapping)}},
    {"_msync_js", mapping_signatures,
     {is_call, lacks("C&2"), reaches(".slice(A,A+ | .slice(_,_+_)"), reaches(".node.mode"),
      avoids(checks_mapping), has("return 0}")}},
    {"_munmap_js", mapping_signatures,
     {is_call, has("C&2&& | if(C&2)"), reaches(".slice("), avoids(checks_mapping)}},

    // A program that only prints has no file system.
    {"fd_close", "ii", {has("^{return 52}"), precedes("fd_")}},
    {"fd_fdstat_get", "iii", {has("_[B]=2;_[B+2>>1]=")}},
    {"fd_seek", "iijii iiiiii", {has("^{return 70}"), precedes("fd_")}},
    {"fd_write", "iiiii", {has("_[B+4>>2];B+=8"), reaches("||10===_"), has("_[D>>2]=_;return 0}")}},

    // The network, which only has to fail as it does without Closure.
    {"__syscall_accept4", "iiiiiii", {is_call, has("._.accept(_)")}},
    {"__syscall_bind", "iiiiiii", {is_call, has("._.bind(_,")}},
    {"__syscall_connect", "iiiiiii", {is_call, has("._.connect(_,")}},
    {"__syscall_listen", "iiiiiii", {is_call, has("._.listen(_,B)")}},
    {"__syscall_socket", "iiiiiii", {is_call, has(".createSocket(A,B,C)")}},
    {"_emscripten_lookup_name", "ii", {has(decodes_path), reaches("'172.29.'")}},
    {"getaddrinfo", "iiiii", {has("&-1088")}},

    // Time.
    {"_emscripten_get_now_is_monotonic", "i", {has("^{return 1} | ^{return!0}")}},
    {"_gmtime_js", "", {has("new Date(1E3*"), has("+20>>2]=_.getUTCFullYear()-1900")}},
    {"_localtime_js", "", {has("new Date(1E3*"), has("+20>>2]=_.getFullYear()-1900")}},
    {"_mktime_js", "", {has("new Date(_[A+20>>2]+1900"), has(".setTime(")}},
    {"_setitimer_js", "iid", {has("clearTimeout(_[A]._)"), has("setTimeout(")}},
    {"_timegm_js", "", {has("Date.UTC(_[A+20>>2]+1900")}},
    {"_tzset_js", "viii viiii", {reaches("[A>>2]=60*Math.max("), reaches(".getTimezoneOffset()")}},
    {"clock_res_get", "iii", {has("return 28"), has("=1E6"), has("1E3"), lacks("Date.now()")}},
    {"clock_time_get", "iiji iiiii", {has("return 28"), has("Math.round(1E6*")}},
    {"emscripten_date_now _emscripten_date_now", "d", {has("^{return Date.now()}")}},
    {"emscripten_get_now", "d", {has("^{return performance.now()} | ^=_?()=>~process.hrtime()")}},
    {"emscripten_get_now", "d", {has("^{return performance.timeOrigin+performance.now()}")}},
    {"emscripten_get_now_res", "d", {has("^{return _?1:1E3}")}},
    {"strftime", "iiiii", {reaches("'%EC':")}},
    {"strftime_l", "iiiiii", {reaches("'%EC':")}},
    {"strptime", "iiii", {reaches("(?:Sun(?:day)?)")}},

    // Threads.
    {"__pthread_create_js", "iiiii", {has("'spawnThread'"), has("SharedArrayBuffer")}},
    {"_emscripten_init_main_thread_js __emscripten_init_main_thread_js", "vi",
     {has("^{#(A,!_,1,!_,")}},
    {"_emscripten_notify_mailbox_postmessage", "", {has("A==B"), has("'checkMailbox'")}},
    {"_emscripten_receive_on_main_thread_js", "diiiii diiii", {has(".length=~>>3;~(..._)")}},
    {"_emscripten_thread_cleanup __emscripten_thread_cleanup", "vi", {has("'cleanupThread'")}},
    {"_emscripten_thread_mailbox_await", "vi", {has("typeof Atomics.~128~,1)")}},
    {"_emscripten_thread_set_strongref", "vi", {has("^{_&&_[A].ref()}")}},
    {"emscripten_check_blocking_allowed", "v", {has("^{}"), precedes("emscripten_")}},
    {"emscripten_has_threading_support", "i",
     {has("^{return'undefined'!=typeof SharedArrayBuffer}")}},
    {"emscripten_num_logical_cores", "i", {has(".cpus().length:navigator.hardwareConcurrency}")}},
    {"emscripten_runtime_keepalive_check", "i", {has("^{return _||0<_}"), shares_with("")}},

    // The process.
    {"__assert_fail", "viiii", {has("'Assertion failed: ")}},
    {"__call_sighandler", "vii",
     {has("^{return _(A)(B)} | ^{return _.get(A)(B)} | =_.get(A));return _(B)}"),
      reaches(".get(A)")}},
    {"_abort_js abort", "v", {has("^{return _('')} | ^{_('')}"), reaches("'Aborted('")}},
    {"_emscripten_memcpy_js emscripten_memcpy_big", "viii iiii", {has("_.copyWithin(A,B,B+C)}")}},
    {"_emscripten_runtime_keepalive_clear", "v", {has("^{_=!1;_=0}"), shares_with("")}},
    {"_emscripten_runtime_keepalive_clear", "v", {has("^{}"), precedes("_")}},
    {"_emscripten_system", "ii", {has("'child_process'"), has("-52"), avoids("#()>>2]=")}},
    {"system", "ii", {has("'child_process'"), reaches("#()>>2]=")}},
    {"emscripten_asm_const_*", "", {reaches("105!=_ | 105==_"), reaches("_[A](... | _[A].apply(")}},
    {"emscripten_console_error", "vi",
     {has("^{console.error(A?_(_,A):'')} | ^{console.error(_(A))}")}},
    {"emscripten_console_log", "vi", {has("^{console.log(A?_(_,A):'')} | ^{console.log(_(A))}")}},
    {"emscripten_err", "vi",
     {prints_text, reaches("^=~console.error.bind("), avoids("console.log")}},
    {"emscripten_out", "vi",
     {prints_text, reaches("^=~console.log.bind("), avoids("console.error")}},
    {"emscripten_exit_with_live_runtime", "v", {has("^{_+=1;throw'unwind'}")}},
    {"emscripten_unwind_to_js_event_loop emscripten_exit_with_live_runtime", "v",
     {has("^{throw'unwind'}")}},
    {"emscripten_force_exit", "vi", {has(forgets_keepalive), reaches(throws_exit_status)}},
    {"emscripten_get_heap_max", "i", {has("^{return 2147483648} | ^{return 4294901760}")}},
    {"emscripten_get_heap_max", "i", {has("^{return _.length}"), shares_with("")}},
    {"emscripten_random", "f", {has("^{return Math.random()}")}},
    {"emscripten_resize_heap", "ii", {reaches(".grow("), reaches("65535")}},
    {"emscripten_resize_heap", "ii", {has("^{_('OOM')} | ^{return _('OOM')}")}},
    {"emscripten_resize_heap", "ii", {has("^{return!1}"), precedes("")}},
    {"environ_get", "iii", {reaches("'web_user'"), has("_[A+")}},
    {"environ_sizes_get", "iii", {reaches("'web_user'"), has("_[A>>2]=_.length")}},
    // Unless there are handlers to run, exit is proc_exit.
    {"exit", "vi", {reaches(throws_exit_status), reaches("#()"), lacks(forgets_keepalive)}},
    {"exit", "vi", {reaches(throws_exit_status), has(leaves_thread)}},
    {"proc_exit exit", "vi",
     {reaches(throws_exit_status), avoids("#()"), lacks(forgets_keepalive), lacks(leaves_thread)}},
    {"random_get getentropy", "iii", {has(".subarray(A,A+B)"), reaches("getRandomValues")}},
  };
}

constexpr auto export_table = std::to_array<ExportFingerprint>({
    {"__wasm_call_ctors", "v", "", "@() | .unshift(@)", true},
    {"_emscripten_thread_init", "viiiiii", "_emscripten_init_main_thread_js", "^{@(A,"},
    {"_emscripten_tls_init", "i", "", ".push(@)"},
    {"pthread_self", "i", "", "._!=@())"},
    {"_emscripten_thread_crashed", "v", "", "throw @(),"},
    {"_emscripten_thread_exit", "vi", "", "?_=_:@(_)} | ?@(_):_(_)}"},
    {"_emscripten_thread_free_data", "vi", "_emscripten_thread_cleanup",
     "._=0;@(_)} | .unref();@(_)}"},
    {"_emscripten_check_mailbox", "v", "_emscripten_thread_mailbox_await", "_=@, | _(@)"},
    {"emscripten_stack_set_limits", "vii", "", "@(_,_-_"},
    {"__funcs_on_exit", "v", "", "@()~#(0) | @()~_=!0"},
    {"fflush", "ii", "", "@(0)"},
    {"_emscripten_stack_alloc", "ii", "", "@(4*("},
    {"emscripten_builtin_memalign", "iii", "", "@(65536,"},
    {"emscripten_stack_get_current", "i", "invoke_", "=@();try{"},
    {"_emscripten_stack_restore", "vi", "invoke_", "catch(_){@(_);"},
    {"setThrew", "vii", "", "@(1,0) | @(0,0);~.pop()"},
    {"__cxa_can_catch", "iiii", "__cxa_find_matching_catch_", "if(@("},
    {"_emscripten_tempret_set", "vi", "", "return @(0),0 | @((_=_,1<=+Math.abs("},
    {"__cxa_decrement_exception_refcount", "vi", "__cxa_end_catch", "@(_._)"},
    {"_emscripten_timeout", "vid", "_setitimer_js", "@(A,"},
});
// clang-format on

}  // namespace

std::span<const ImportFingerprint> import_fingerprints() {
  static const auto& table =
      rt::lasting(new std::vector<ImportFingerprint>(make_import_fingerprints()));
  return table;
}

std::span<const ExportFingerprint> export_fingerprints() {
  return export_table;
}

}  // namespace backstop::emscripten::closure
