/* The format of kernel files and recordings, against bytes written out from the manual. */
#include "backends/gpu/archive.h"
#include "support.h"

static const ek_archive_member variant = {
    .key = 7, .kind = EK_MEMBER_VARIANT, .name = "axpy", .data = "\1\0\2", .size = 3};
static const ek_archive_member image = {.key = 5, .kind = EK_MEMBER_IMAGE, .name = "sm_90", .data = "code", .size = 4};

#define ZEROS7 "\0\0\0\0\0\0\0"
static const char members[] = "\7" ZEROS7 "\0" ZEROS7 "\1\0\0\0\5\0\0\0\3" ZEROS7 "axpy\0\1\0\2"
                              "\5" ZEROS7 "\0" ZEROS7 "\2\0\0\0\6\0\0\0\4" ZEROS7 "sm_90\0code";
enum { HEADER = 48, SIZE = HEADER + sizeof members - 1 };

static void seal(char *file) {
  const ek_digest checksum = ek_digest_bytes(EK_DIGEST_START, file + HEADER, SIZE - HEADER);
  memcpy(file + HEADER - sizeof checksum, &checksum, sizeof checksum);
}

static void write_format_1(char file[SIZE]) {
  memcpy(file, "EKKERNEL\1" ZEROS7 "\122" ZEROS7 "\2" ZEROS7, 33);
  memcpy(file + HEADER, members, SIZE - HEADER);
  seal(file);
}

static void format_1_is_read_and_written(void **state) {
  (void)state;
  char file[SIZE];
  write_format_1(file);
  ek_archive archive = {0};
  assert_ok(ek_archive_decode(&archive, file, SIZE));
  assert_true(ek_archive_has(&archive, &variant) && ek_archive_has(&archive, &image));
  assert_null(ek_archive_find(&archive, EK_MEMBER_IMAGE, variant.key, NULL));
  ek_archive_free(&archive);

  for (int order = 0; order < 2; order++) {
    for (int k = 0; k < 3; k++) ek_archive_add(&archive, (k + order) % 2 ? &image : &variant, SIZE_MAX);
    ek_text bytes = {0};
    ek_archive_encode(&bytes, &archive);
    assert_int_equal(bytes.length, SIZE);
    assert_memory_equal(bytes.data, file, SIZE);
    ek_text_free(&bytes);
    ek_archive_free(&archive);
  }
}

static void any_damage_is_refused(void **state) {
  (void)state;
  char file[SIZE + 1] = "";
  write_format_1(file);
  ek_archive archive = {0};
  for (size_t size = 0; size <= SIZE + 1; size++)
    if (size != SIZE) assert_int_equal(ek_archive_decode(&archive, file, size), EK_ERROR_FORMAT);
  for (int bit = 0; bit < 8 * SIZE; bit++) {
    write_format_1(file);
    file[bit / 8] = (char)(file[bit / 8] ^ 1 << bit % 8);
    assert_int_equal(ek_archive_decode(&archive, file, SIZE), EK_ERROR_FORMAT);
    assert_null(archive.first);
  }
  write_format_1(file);
  file[8] = 2;
  assert_fails(ek_archive_decode(&archive, file, SIZE), EK_ERROR_FORMAT, "format 2, and this library reads format 1");
  assert_fails(ek_archive_read(&archive, ek_test_folder()), EK_ERROR_IO, "not a regular file");
}

/* The first member's kind, the size of its name, the size of its data, and its name's terminator. */
static void a_true_checksum_does_not_excuse_a_bad_member(void **state) {
  (void)state;
  static const int places[] = {16, 20, 23, 24, 31, 36};
  for (size_t k = 0; k < sizeof places / sizeof *places; k++) {
    char file[SIZE];
    write_format_1(file);
    file[HEADER + places[k]] = -1;
    seal(file);
    ek_archive archive = {0};
    assert_fails(ek_archive_decode(&archive, file, SIZE), EK_ERROR_FORMAT, "0 of its 2 members");
  }
}

static const struct CMUnitTest tests[] = {
    cmocka_unit_test(format_1_is_read_and_written),
    cmocka_unit_test(any_damage_is_refused),
    cmocka_unit_test(a_true_checksum_does_not_excuse_a_bad_member),
};
EK_TEST_MAIN_PLAIN(tests)
