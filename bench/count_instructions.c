// A plugin for qemu 10 that prints how many instructions a program of one thread has executed.
// The package has no qemu-plugin.h, so this declares the little that it needs.

#include <inttypes.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct Block;

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, void (*call)(uint64_t, struct Block*));
void qemu_plugin_register_vcpu_tb_exec_cb(struct Block* block, void (*call)(unsigned, void*),
                                          int register_access, void* data);
void qemu_plugin_register_atexit_cb(uint64_t plugin, void (*call)(uint64_t, void*), void* data);
size_t qemu_plugin_tb_n_insns(const struct Block* block);

int qemu_plugin_version = 4;

static uint64_t total;

static void on_execution(unsigned processor, void* length) {
  total += (uintptr_t)length;
}

static void on_translation(uint64_t plugin, struct Block* block) {
  const int no_registers = 0;
  qemu_plugin_register_vcpu_tb_exec_cb(block, on_execution, no_registers,
                                       (void*)qemu_plugin_tb_n_insns(block));
}

static void on_end(uint64_t plugin, void* data) {
  fprintf(stderr, "instructions: %" PRIu64 "\n", total);
}

int qemu_plugin_install(uint64_t plugin, const void* emulator, int argc, char** argv) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, on_translation);
  qemu_plugin_register_atexit_cb(plugin, on_end, NULL);
  return 0;
}
