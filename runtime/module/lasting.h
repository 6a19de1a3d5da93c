// The tables that the whole process shares. They outlast every static object, and are not destroyed
// at exit, when other threads may still be running guests. They are when the library is unloaded.
#pragma once

namespace backstop::rt {

// Thread-safe. The last one to be added is the first to be destroyed.
void destroy_when_unloaded(const void* object, void (*destroy)(const void* object));

// For the initialiser of a static reference: `static Table& table = lasting(new Table);`
template <typename T>
T& lasting(T* object) {
  destroy_when_unloaded(object, [](const void* same) { delete static_cast<const T*>(same); });
  return *object;
}

// While one of these exists, nothing that is lasting is destroyed.
class LastingUse {
 public:
  LastingUse();
  ~LastingUse();
  LastingUse(const LastingUse&) = delete;
  LastingUse& operator=(const LastingUse&) = delete;
};

}  // namespace backstop::rt
