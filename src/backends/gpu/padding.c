/* The front end knows the layout of a C struct. For C++ the device compiler is asked, with device/padding.cuh. The
 * answer is kept in the disk cache like any image. Where there is none every byte counts, which costs only
 * compilations. */
#include "backends/gpu/padding.h"

#include "backends/gpu/compile.h"
#include "backends/gpu/source.h"

#include <stdio.h>
#include <stdlib.h>

/* The time that a question takes grows with the square of the size. */
enum { WORD_BITS = 64, ANSWER_WORDS = 4, LARGEST_CONSTANT = ANSWER_WORDS * WORD_BITS };

static bool is_asked_about(const ek_field *field) {
  return field->kind == EK_PARAM_CONSTANT_ && field->type == EK_TYPE_OTHER && field->size > 2 &&
         field->size <= LARGEST_CONSTANT;
}

static void write_questions(ek_text *text, const ek_plan *plan, const ek_target *target) {
  for (int k = 0; k < plan->field_count; k++) {
    if (!is_asked_about(&plan->fields[k])) continue;
    ek_text_printf(text, "#include <device/padding.cuh>\nEK_REPORT_PADDING_(%d, decltype(((ek_user::EK_PASTE_(", k);
    ek_spell(text, plan->site.name);
    ek_text_printf(text, ", _ek_args) *)0)->");
    ek_spell_path(text, target->compiler->dialect, plan->fields[k].name);
    ek_text_printf(text, "))\n");
  }
}

/* The answer for argument k is a mangled name, such as ek_padding_ILi2ELm254ELm0ELm0ELm0EEvv. Every kind of image holds
 * the names of its kernels as plain text. */
static void read_answer(unsigned char *mask, const ek_image *image, const ek_field *field, int k) {
  char prefix[48], words[128] = "";
  const size_t length = (size_t)snprintf(prefix, sizeof prefix, "ek_padding_ILi%dE", k);
  const char *const name = memmem(image->data, image->size, prefix, length);
  if (!name) return;
  const size_t left = image->size - (size_t)(name - (const char *)image->data) - length;
  memcpy(words, name + length, left < sizeof words ? left : sizeof words - 1);

  char *at = words;
  for (size_t first = 0; first < field->size && !strncmp(at, "Lm", 2); first += WORD_BITS) {
    const uint64_t padding = strtoull(at + 2, &at, 10);
    if (*at++ != 'E') return;
    for (size_t bit = 0; bit < WORD_BITS && first + bit < field->size; bit++)
      if (padding >> bit & 1) mask[field->offset + first + bit] = 0;
  }
}

static void clear_padding(unsigned char *mask, const ek_plan *plan, const ek_target *target) {
  ek_text questions = {0};
  ek_image image = {0};
  write_questions(&questions, plan, target);
  if (questions.length && !questions.failed && !ek_gpu_compile(&image, target, &plan->site, "", questions.data))
    for (int k = 0; k < plan->field_count; k++)
      if (is_asked_about(&plan->fields[k])) read_answer(mask, &image, &plan->fields[k], k);
  free(image.data);
  ek_text_free(&questions);
}

const unsigned char *ek_value_mask(ek_plan *plan, const ek_target *target) {
  unsigned char *known = atomic_load_explicit(&plan->value_mask, memory_order_acquire);
  if (known) return known;
  unsigned char *const mask = malloc(plan->kernel->args_size);
  if (!mask) return NULL;
  const ek_translation *const translation = ek_source_translation(&plan->site, target);
  memset(mask, 0xFF, plan->kernel->args_size);
  if (translation->value_mask) memcpy(mask, translation->value_mask, plan->kernel->args_size);
  if (translation->as_cplusplus) clear_padding(mask, plan, target);
  if (atomic_compare_exchange_strong(&plan->value_mask, &known, mask)) return mask;
  free(mask); /* another thread was first */
  return known;
}
