/* A cubin is an ELF file, whose .nv.info sections are lists of attributes. No offset in it is trusted. The size of a
 * stack frame cannot tell a spill from a local array, but one attribute marks each instruction that spills. */
#include "backends/cuda/cubin.h"

#include <elf.h>

enum { INFO_SECTION = SHT_LOPROC, SIZED_FORMAT = 4, REGISTER_LIMIT = 0x1b, ANNOTATIONS = 0x55, SPILL_OR_REFILL = 1 };

/* In SIZED_FORMAT, `value` is the number of bytes that follow. */
typedef struct attribute {
  uint8_t format, name;
  uint16_t value;
} attribute;

static bool read_at(void *to, size_t size, const ek_image *from, uint64_t offset) {
  if (offset > from->size || size > from->size - offset) return false;
  memcpy(to, (const char *)from->data + offset, size);
  return true;
}

/* An annotation of another kind may have another size, so it ends the list. */
static int count_spills(const ek_image *image, uint64_t at, uint64_t end) {
  struct {
    uint32_t kind, address;
  } note;
  int count = 0;
  for (; at < end && read_at(&note, sizeof note, image, at) && note.kind == SPILL_OR_REFILL; at += sizeof note) count++;
  return count;
}

static void read_section(ek_spills *spills, const ek_image *image, const Elf64_Shdr *section) {
  attribute one;
  for (uint64_t at = section->sh_offset;
       at - section->sh_offset < section->sh_size && read_at(&one, sizeof one, image, at);) {
    at += sizeof one;
    if (one.format != SIZED_FORMAT) {
      if (one.name == REGISTER_LIMIT) spills->register_limit = one.value;
      continue;
    }
    if (one.name == ANNOTATIONS) spills->instructions += count_spills(image, at, at + one.value);
    at += one.value;
  }
}

ek_spills ek_cubin_spills(const ek_image *image) {
  ek_spills spills = {0};
  Elf64_Ehdr header;
  Elf64_Shdr section;
  if (!read_at(&header, sizeof header, image, 0) || memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return spills;
  for (size_t k = 0; k < header.e_shnum; k++)
    if (read_at(&section, sizeof section, image, header.e_shoff + k * sizeof section) &&
        section.sh_type == INFO_SECTION)
      read_section(&spills, image, &section);
  return spills;
}
