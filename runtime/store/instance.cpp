#include "runtime/store/instance.h"

#include <new>
#include <utility>

#include "runtime/store/instance_state.h"
#include "runtime/store/marker.h"

namespace backstop::rt {

InstanceLayout::InstanceLayout(const Module& module)
    : globals_(sizeof(Instance)),
      memories_(globals_ + module.globals.size() * global_size),
      tables_(memories_ + module.memories.size() * word_size),
      elements_(tables_ + module.tables.size() * word_size),
      tags_(elements_ + module.tables.size() * word_size),
      functions_(tags_ + module.tags.size() * word_size),
      size_(functions_ + module.functions.size() * word_size) {}

GlobalInstance& Instance::global(GlobalIndex index) const {
  return *state->globals[index];
}

InstanceState::InstanceState(Context& context, Site first_site, std::shared_ptr<Executable> code)
    : executable(std::move(code)),
      storage(InstanceLayout{executable->module()}.size() / sizeof(StorageUnit) + 1),
      instance(new (storage.data()) Instance{.context = &context,
                                             .memory_base = nullptr,
                                             .first_site = first_site,
                                             .module = &executable->module(),
                                             .executable = executable.get(),
                                             .state = this,
                                             .layout = InstanceLayout{executable->module()}}),
      own_functions(instance->module->functions.size()),
      own_globals(instance->module->globals.size()),
      own_tags(instance->module->tags.size()),
      globals(instance->module->globals.size()),
      elements(instance->module->elements.size()),
      data(instance->module->data.size()) {}

void InstanceState::mark(Marker& marker) const {
  marker.add_work(sizeof(InstanceState) + elements.size() * sizeof(ElementSegment));
  for (const Slot* value : traced_globals) {
    marker.mark(Reference{*value});
  }
  for (const ElementIndex index : elements.indices()) {
    if (!elements[index].empty() && is_traced(instance->module->elements[index].type)) {
      marker.mark(elements[index]);
    }
  }
}

}  // namespace backstop::rt
