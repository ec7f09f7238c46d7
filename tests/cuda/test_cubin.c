/* Reading spills from an image, which may come from a damaged file. test_advice.py reads real ones. */
#include "backends/cuda/cubin.h"
#include "support.h"

#include <elf.h>

typedef struct cubin {
  Elf64_Ehdr header;
  Elf64_Shdr sections[2];
  uint32_t attributes[11];
} cubin;

/* A limit of 40 registers, another attribute whose value looks like a limit, and three spills. The first section holds
 * the same bytes, but is of another type. */
static const cubin sample = {
    {.e_ident = ELFMAG, .e_shoff = offsetof(cubin, sections), .e_shnum = 2},
    {{.sh_type = SHT_PROGBITS, .sh_offset = offsetof(cubin, attributes), .sh_size = sizeof sample.attributes},
     {.sh_type = SHT_LOPROC, .sh_offset = offsetof(cubin, attributes), .sh_size = sizeof sample.attributes}},
    {0x00281b03, 0x00041c04, 0x00ff1b03, 0x00185504, 1, 160, 1, 272, 1, 352, 0x00005003}};

static void finds_the_limit_and_the_spills(void **state) {
  (void)state;
  cubin copy = sample;
  const ek_spills spills = ek_cubin_spills(&(ek_image){.data = &copy, .size = sizeof copy});
  assert_int_equal(spills.register_limit, 40);
  assert_int_equal(spills.instructions, 3);
  copy.header.e_ident[0] = '/';
  assert_int_equal(ek_cubin_spills(&(ek_image){.data = &copy, .size = sizeof copy}).instructions, 0);
}

static void reads_nothing_beyond_the_image(void **state) {
  (void)state;
  cubin copy = sample;
  for (size_t size = 0; size < offsetof(cubin, attributes[10]); size++)
    assert_true(ek_cubin_spills(&(ek_image){.data = &copy, .size = size}).instructions < 3);
  copy.sections[1].sh_size = UINT64_MAX;
  assert_int_equal(ek_cubin_spills(&(ek_image){.data = &copy, .size = offsetof(cubin, attributes[10])}).instructions,
                   3);
  copy.sections[1].sh_offset = UINT64_MAX - 1;
  assert_int_equal(ek_cubin_spills(&(ek_image){.data = &copy, .size = sizeof copy}).instructions, 0);
}

static const struct CMUnitTest tests[] = {cmocka_unit_test(finds_the_limit_and_the_spills),
                                          cmocka_unit_test(reads_nothing_beyond_the_image)};
EK_TEST_MAIN_PLAIN(tests)
