// Random bytes, digests and compression.

// OpenSSL's newer interface would add megabytes to the program.
#define OPENSSL_SUPPRESS_DEPRECATED
#define ZLIB_CONST

#include <openssl/md5.h>
#include <openssl/sha.h>
#include <sys/random.h>
#include <zlib.h>

#include <array>
#include <memory>
#include <stdexcept>

#include "js/system/agent.h"

namespace backstop::js {
namespace {

JsValue fill_random(Realm& /*realm*/, const Arguments& arguments) {
  for (std::span<uint8_t> rest = arguments.bytes(0); !rest.empty();) {
    const ssize_t count = posix::retry([&] { return getrandom(rest.data(), rest.size(), 0); });
    if (count < 0) {
      throw std::runtime_error{"the system gives no random bytes"};
    }
    rest = rest.subspan(count);
  }
  return {};
}

template <typename State, auto Start, auto Add, auto Finish, size_t Size>
JsValue digest_with(const Realm& realm, std::span<const uint8_t> bytes) {
  State state;
  std::array<uint8_t, Size> digest{};
  Start(&state);
  Add(&state, bytes.data(), bytes.size());
  Finish(digest.data(), &state);
  return realm.buffer(as_text(digest));
}

using Digest = JsValue (*)(const Realm&, std::span<const uint8_t>);
constexpr auto digests = std::to_array<std::pair<std::string_view, Digest>>({
    {"md5", digest_with<MD5_CTX, MD5_Init, MD5_Update, MD5_Final, MD5_DIGEST_LENGTH>},
    {"sha1", digest_with<SHA_CTX, SHA1_Init, SHA1_Update, SHA1_Final, SHA_DIGEST_LENGTH>},
    {"sha256",
     digest_with<SHA256_CTX, SHA256_Init, SHA256_Update, SHA256_Final, SHA256_DIGEST_LENGTH>},
    {"sha384",
     digest_with<SHA512_CTX, SHA384_Init, SHA384_Update, SHA384_Final, SHA384_DIGEST_LENGTH>},
    {"sha512",
     digest_with<SHA512_CTX, SHA512_Init, SHA512_Update, SHA512_Final, SHA512_DIGEST_LENGTH>},
});

JsValue digest(Realm& realm, const Arguments& arguments) {
  const std::string wanted = arguments.text(0);
  for (const auto& [name, compute] : digests) {
    if (name == wanted) {
      return compute(realm, arguments.bytes(1));
    }
  }
  throw_type_error(realm.context(), "script mode has no digest called " + printable(wanted));
}

// Takes `step` until the stream ends, and returns its output in pieces.
JsValue drain(Realm& realm, z_stream& stream, int (*step)(z_stream*, int)) {
  constexpr size_t piece_size = size_t{256} << 10U;
  std::string piece(piece_size, '\0');
  JsValue pieces = realm.array();
  int status = Z_OK;
  for (uint32_t index = 0; status != Z_STREAM_END; ++index) {
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece_size;
    status = step(&stream, Z_FINISH);
    const bool wants_room = stream.avail_out == 0 && (status == Z_OK || status == Z_BUF_ERROR);
    if (status != Z_STREAM_END && !wants_room) {
      const char* const message = stream.msg != nullptr ? stream.msg : "unexpected end of file";
      JS_Throw(realm.context(), realm.error(message).release());
      throw Thrown{};
    }
    pieces.set(index, realm.buffer({piece.data(), piece_size - stream.avail_out}));
  }
  return pieces;
}

// The arguments are the bytes, zlib's windowBits, and a level only if they are to be compressed.
JsValue run_zlib(Realm& realm, const Arguments& arguments) {
  constexpr int default_memory_level = 8;
  const auto window = static_cast<int>(arguments.integer(1));
  const bool compresses = arguments.has(2);
  z_stream stream{};
  const int status = compresses
                         ? deflateInit2(&stream, static_cast<int>(arguments.integer(2)), Z_DEFLATED,
                                        window, default_memory_level, Z_DEFAULT_STRATEGY)
                         : inflateInit2(&stream, window);
  if (status != Z_OK) {
    throw_range_error(realm.context(), "zlib refuses these options");
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner{&stream,
                                                            compresses ? deflateEnd : inflateEnd};
  const std::span<uint8_t> input = arguments.bytes(0);
  stream.next_in = input.data();
  stream.avail_in = input.size();
  return drain(realm, stream, compresses ? deflate : inflate);
}

}  // namespace

void define_data_methods(Realm& realm, const JsValue& target) {
  define_methods<Realm>(realm, target, realm,
                        {{"fillRandom", fill_random}, {"digest", digest}, {"zlib", run_zlib}});
}

}  // namespace backstop::js
