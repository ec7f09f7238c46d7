/* A module is five words and then instructions. The first word of each has its length above its opcode. */
#include "backends/opencl/spirv.h"

#include "base/arithmetic.h"

#include <stdlib.h>

enum { MAGIC = 0x07230203, HEADER_WORDS = 5, ID_BOUND = 3, MOST_IDS = 1 << 22 };
enum {
  OP_EXTENSION = 10,
  OP_ENTRY_POINT = 15,
  OP_EXECUTION_MODE = 16,
  OP_CAPABILITY = 17,
  OP_TYPE_INT = 21,
  OP_TYPE_FLOAT = 22,
  OP_TYPE_VECTOR = 23,
  OP_TYPE_ARRAY = 28,
  OP_TYPE_STRUCT = 30,
  OP_TYPE_POINTER = 32,
  OP_TYPE_FORWARD_POINTER = 39,
  OP_CONSTANT = 43,
  OP_FUNCTION = 54,
  OP_FUNCTION_PARAMETER = 55,
  OP_FUNCTION_CALL = 57,
  OP_DECORATE = 71,
  OP_LOOP_MERGE = 246,
  OP_GROUP_NON_UNIFORM_ANY = 335,
};
enum { SUBGROUP_DISPATCH = 58, SUBGROUP_SIZE = 35 }; /* a capability, and an execution mode */
enum { OPT_NONE = 6094, UNOPTIMISED = 0x10002 };     /* a capability, and a function's control that needs it */
enum { PACKED = 10, LINKAGE = 41, IMPORTED = 1 };    /* two decorations, and a kind of linkage */
enum { WORKGROUP_STORAGE = 4, FUNCTION_STORAGE = 7 };

static uint32_t opcode(const uint32_t *instruction) { return *instruction & 0xFFFF; }
static uint32_t length(const uint32_t *instruction) { return *instruction >> 16; }

static const uint32_t *end_of(const ek_image *image) { return (const uint32_t *)image->data + image->size / 4; }

/* Only for a module that is_sound. */
#define EACH_INSTRUCTION(at, image) \
  for (const uint32_t *at = (const uint32_t *)(image)->data + HEADER_WORDS; at < end_of(image); at += length(at))

static bool is_sound(const ek_image *image) {
  const uint32_t *const words = image->data;
  if (image->size % 4 || image->size / 4 < HEADER_WORDS || *words != MAGIC || words[ID_BOUND] > MOST_IDS) return false;
  EACH_INSTRUCTION(at, image)
    if (!length(at) || length(at) > (size_t)(end_of(image) - at)) return false;
  return true;
}

/* The string that starts at a word of the instruction, or "" if it does not end there. */
static const char *string_in(const uint32_t *instruction, uint32_t word) {
  const bool ends =
      word < length(instruction) && memchr(instruction + word, 0, 4 * (size_t)(length(instruction) - word));
  return ends ? (const char *)(instruction + word) : "";
}

static uint32_t *append(uint32_t *to, const uint32_t *instruction) {
  return (uint32_t *)memcpy(to, instruction, 4 * (size_t)length(instruction)) + length(instruction);
}

static uint32_t *append_modes(uint32_t *to, const ek_image *image, unsigned lanes) {
  EACH_INSTRUCTION(at, image)
    if (opcode(at) == OP_ENTRY_POINT && length(at) > 3)
      to = append(to, (const uint32_t[]){4 << 16 | OP_EXECUTION_MODE, at[2], SUBGROUP_SIZE, lanes});
  return to;
}

/* Capabilities come first, and execution modes follow the entry points. No mode is longer than its entry point. */
bool ek_spirv_finish(ek_image *image, unsigned lanes) {
  uint32_t *const words = is_sound(image) ? malloc(2 * image->size) : NULL;
  if (!words) return false;
  uint32_t *to = (uint32_t *)memcpy(words, image->data, 4 * (size_t)HEADER_WORDS) + HEADER_WORDS;
  to = append(to, (const uint32_t[]){2 << 16 | OP_CAPABILITY, SUBGROUP_DISPATCH});
  bool after_entry_point = false, has_modes = false;
  EACH_INSTRUCTION(at, image) {
    if (after_entry_point && opcode(at) != OP_ENTRY_POINT && !has_modes)
      to = append_modes(to, image, lanes), has_modes = true;
    after_entry_point = opcode(at) == OP_ENTRY_POINT;
    if (opcode(at) != OP_LOOP_MERGE) to = append(to, at);
  }
  free(image->data);
  image->data = words;
  image->size = 4 * (size_t)(to - words);
  return true;
}

/* Extensions follow the capabilities. */
bool ek_spirv_unoptimised(ek_image *copy, const ek_image *image) {
  uint32_t preface[] = {2 << 16 | OP_CAPABILITY, OPT_NONE, 6 << 16 | OP_EXTENSION, 0, 0, 0, 0, 0};
  memcpy(preface + 3, "SPV_INTEL_optnone", sizeof "SPV_INTEL_optnone");
  uint32_t *const words = is_sound(image) ? malloc(image->size + sizeof preface) : NULL;
  if (!words) return false;
  uint32_t *to = (uint32_t *)memcpy(words, image->data, 4 * (size_t)HEADER_WORDS) + HEADER_WORDS;
  bool prefaced = false;
  EACH_INSTRUCTION(at, image) {
    if (opcode(at) != OP_CAPABILITY && !prefaced) to = append(append(to, preface), preface + 2), prefaced = true;
    uint32_t *const copied = to;
    to = append(to, at);
    if (opcode(at) == OP_FUNCTION && length(at) > 3) copied[3] = UNOPTIMISED;
  }
  *copy = (ek_image){.data = words, .size = 4 * (size_t)(to - words)};
  return true;
}

/* What is known of one id. */
typedef struct meaning {
  size_t size, alignment; /* of a type; a constant's value is its size */
  bool packed, is_pointer;
  uint32_t storage, pointee;
} meaning;

/* Id 0 is never used, so it stands for any that is absent or out of range. */
static meaning *operand(meaning *ids, uint32_t bound, const uint32_t *instruction, uint32_t word) {
  return &ids[word < length(instruction) && instruction[word] < bound ? instruction[word] : 0];
}

/* Clang spells out any padding beyond what the members' own alignments give. */
static void lay_out_struct(meaning *ids, uint32_t bound, const uint32_t *at) {
  meaning *const type = operand(ids, bound, at, 1);
  size_t size = 0, alignment = 1;
  for (uint32_t word = 2; word < length(at); word++) {
    const meaning *const member = operand(ids, bound, at, word);
    const size_t needs = type->packed || !member->alignment ? 1 : member->alignment;
    size = ek_round_up(size, needs) + member->size;
    if (needs > alignment) alignment = needs;
  }
  type->size = ek_round_up(size, alignment), type->alignment = alignment;
}

static void note(meaning *ids, uint32_t bound, const uint32_t *at) {
  if (opcode(at) == OP_TYPE_STRUCT) lay_out_struct(ids, bound, at);
  if (length(at) < 3) return;
  meaning *const first = operand(ids, bound, at, 1), *const second = operand(ids, bound, at, 2);
  const uint32_t third = length(at) > 3 ? at[3] : 0;
  switch (opcode(at)) {
  case OP_DECORATE: first->packed |= at[2] == PACKED; break;
  case OP_CONSTANT: second->size = third; break;
  case OP_TYPE_INT:
  case OP_TYPE_FLOAT: first->size = first->alignment = at[2] > 32 ? 8 : at[2] > 16 ? 4 : at[2] > 8 ? 2 : 1; break;
  case OP_TYPE_VECTOR: first->size = first->alignment = second->size * (third == 3 ? 4 : third); break;
  case OP_TYPE_ARRAY:
    first->size = second->size * operand(ids, bound, at, 3)->size, first->alignment = second->alignment;
    break;
  case OP_TYPE_FORWARD_POINTER:
  case OP_TYPE_POINTER:
    *first = (meaning){
        .size = 8, .alignment = 8, .is_pointer = true, .storage = at[2], .pointee = third < bound ? third : 0};
    break;
  default: break;
  }
}

/* A struct that is passed by value appears as a pointer to the function's own memory. */
static ek_spirv_parameter parameter_of(const meaning *ids, const meaning *type) {
  if (!type->is_pointer) return (ek_spirv_parameter){EK_SPIRV_VALUE, type->size};
  if (type->storage == FUNCTION_STORAGE) return (ek_spirv_parameter){EK_SPIRV_VALUE, ids[type->pointee].size};
  return (ek_spirv_parameter){type->storage == WORKGROUP_STORAGE ? EK_SPIRV_LOCAL_POINTER : EK_SPIRV_GLOBAL_POINTER, 0};
}

ek_spirv_parameter *ek_spirv_parameters(size_t *count, const ek_image *image, const char *name) {
  if (!is_sound(image)) return NULL;
  const uint32_t bound = ((const uint32_t *)image->data)[ID_BOUND], *first = NULL;
  meaning *const ids = calloc((size_t)bound + 1, sizeof *ids);
  if (!ids) return NULL;
  uint32_t function = 0;
  bool inside = false;
  *count = 0;
  EACH_INSTRUCTION(at, image) {
    note(ids, bound, at);
    if (opcode(at) == OP_ENTRY_POINT && length(at) > 3 && !strcmp(string_in(at, 3), name)) function = at[2];
    if (opcode(at) == OP_FUNCTION) inside = length(at) > 2 && at[2] == function;
    if (inside && opcode(at) == OP_FUNCTION_PARAMETER && !(*count)++) first = at;
  }
  ek_spirv_parameter *const parameters = first ? calloc(*count, sizeof *parameters) : NULL;
  for (size_t k = 0; parameters && k < *count; first += length(first))
    if (opcode(first) == OP_FUNCTION_PARAMETER) parameters[k++] = parameter_of(ids, operand(ids, bound, first, 1));
  free(ids);
  return parameters;
}

static bool is_called(const ek_image *image, uint32_t function) {
  EACH_INSTRUCTION(at, image)
    if (opcode(at) == OP_FUNCTION_CALL && length(at) > 3 && at[3] == function) return true;
  return false;
}

/* The translator has made instructions of the calls that OpenCL defines. */
const char *ek_spirv_missing_function(const ek_image *image) {
  if (!is_sound(image)) return NULL;
  EACH_INSTRUCTION(at, image)
    if (opcode(at) == OP_DECORATE && length(at) > 4 && at[2] == LINKAGE && at[length(at) - 1] == IMPORTED &&
        is_called(image, at[1]))
      return string_in(at, 3);
  return NULL;
}

bool ek_spirv_votes(const ek_image *image) {
  if (!is_sound(image)) return false;
  EACH_INSTRUCTION(at, image)
    if (opcode(at) == OP_GROUP_NON_UNIFORM_ANY) return true;
  return false;
}
