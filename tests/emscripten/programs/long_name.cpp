// A function whose mangled name has "sp", the code for a pack expansion, in it many times.
#include <map>
#include <stdexcept>
#include <string>

namespace display::sprites::sparse::dispatch {
void respawn(const std::string& name, const std::map<std::string, int>&) {
  throw std::out_of_range(name);
}
}  // namespace display::sprites::sparse::dispatch

int main() {
  display::sprites::sparse::dispatch::respawn("hero", {});
}
