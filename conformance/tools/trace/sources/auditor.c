// Follows the loader, so that the tracing library seems to have only the functions that HIP has.
// A weak reference or a dlsym of any other stays null. A dlsym in HIP's own library gives the wrapper.
#define _GNU_SOURCE
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

typedef struct {
  struct link_map* object;
  ElfW(Sym)* symbols;
  const char* names;
  size_t count;
} Table;

static Table wrappers;

// The loader relocates the addresses of a dynamic section, unless that is read-only.
static void* dynamic_entry(struct link_map* object, ElfW(Sxword) tag) {
  for (const ElfW(Dyn)* entry = object->l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
    const ElfW(Addr) address = entry->d_un.d_ptr;
    if (entry->d_tag == tag) return (void*)(address + (address < object->l_addr) * object->l_addr);
  }
  return NULL;
}

// Only the table of hashes says how many symbols there are.
static size_t symbol_count(struct link_map* object) {
  const uint32_t* plain = dynamic_entry(object, DT_HASH);
  const uint32_t* gnu = dynamic_entry(object, DT_GNU_HASH);
  if (!gnu) return plain ? plain[1] : 0;
  const uint32_t* buckets = gnu + 4 + gnu[2] * sizeof(ElfW(Addr)) / sizeof *gnu;
  uint32_t last = 0;
  for (uint32_t i = 0; i < gnu[0]; ++i) last = buckets[i] > last ? buckets[i] : last;
  if (last < gnu[1]) return 0;
  while (!(buckets[gnu[0] + last - gnu[1]] & 1)) ++last;
  return last + 1;
}

static bool defines_hip(const Table* table, size_t index) {
  const char* name = table->names + table->symbols[index].st_name;
  return table->symbols[index].st_shndx != SHN_UNDEF && !strncmp(name + strspn(name, "_"), "hip", 3);
}

static ElfW(Sym)* wrapper_named(const char* name) {
  for (size_t i = 0; i < wrappers.count; ++i) {
    ElfW(Sym)* symbol = &wrappers.symbols[i];
    if (!strcmp(wrappers.names + symbol->st_name, name) && defines_hip(&wrappers, i)) return symbol;
  }
  return NULL;
}

// The loader passes over a symbol that is local.
static void show(ElfW(Sym)* symbol, bool is_shown) {
  symbol->st_info = ELF64_ST_INFO(is_shown ? STB_GLOBAL : STB_LOCAL, STT_FUNC);
}

static void hide_all(Table table) {
  const uintptr_t start = (uintptr_t)table.symbols & -(uintptr_t)sysconf(_SC_PAGESIZE);
  const size_t size = (uintptr_t)(table.symbols + table.count) - start;
  if (mprotect((void*)start, size, PROT_READ | PROT_WRITE) != 0) return;
  wrappers = table;
  for (size_t i = 0; i < table.count; ++i) {
    if (defines_hip(&table, i)) show(&table.symbols[i], false);
  }
}

EXPORTED unsigned la_version(unsigned version) {
  return version < LAV_CURRENT ? version : LAV_CURRENT;
}

// The preloaded library comes before all that a program links, and nothing is bound yet.
EXPORTED unsigned la_objopen(struct link_map* object, Lmid_t space, uintptr_t* cookie) {
  const Table table = {object, dynamic_entry(object, DT_SYMTAB), dynamic_entry(object, DT_STRTAB),
                       symbol_count(object)};
  if (strstr(object->l_name, WRAPPERS)) return hide_all(table), 0;
  unsigned interest = 0;
  for (size_t i = 0; space == LM_ID_BASE && i < table.count; ++i) {
    if (!defines_hip(&table, i)) continue;
    ElfW(Sym)* wrapper = wrapper_named(table.names + table.symbols[i].st_name);
    if (wrapper) show(wrapper, true), interest = LA_FLG_BINDTO;
  }
  return interest;
}

// A cookie is the address of its object's link_map, since `la_objopen` leaves it alone.
EXPORTED uintptr_t la_symbind64(Elf64_Sym* symbol, unsigned index, uintptr_t* asker,
                                uintptr_t* owner, unsigned* flags, const char* name) {
  const bool is_the_programs = *asker != (uintptr_t)wrappers.object && *asker != *owner;
  const ElfW(Sym)* wrapper = is_the_programs && *flags & LA_SYMB_DLSYM ? wrapper_named(name) : NULL;
  return wrapper ? wrappers.object->l_addr + wrapper->st_value : symbol->st_value;
}
