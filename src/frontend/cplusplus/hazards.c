/* Refusing what a device compiler would take from C++ with another meaning than the host's. Code for the device alone
 * is not judged. */
#include "frontend/cplusplus/outline.h"

static void refuse_variable(ek_program *program, const ek_token *name) {
  if (name->device_only || ek_global_mark(program, program->unit, name->symbol->text)) return;
  ek_refuse(
      program, name,
      "'%s' is a mutable or extern variable with static storage, of which the device would have a private copy. "
      "Define it const (a pointer too, as in \"*const\"), pass it to the kernel, or declare it at file scope with "
      "EK_GLOBAL(type, name).",
      name->symbol->text);
}

static bool is_long_double(const ek_token *token) {
  const char *const text = token->symbol->text;
  if (ek_code_of(token) == EK_KW_LONG)
    return ek_code_of(token + 1) == EK_KW_DOUBLE || ek_code_of(token - 1) == EK_KW_DOUBLE;
  if (ek_code_of(token) != EK_NUMBER || (text[token->symbol->length - 1] | 0x20) != 'l') return false;
  return strpbrk(text, (text[1] | 0x20) == 'x' ? "pP" : ".eE") != NULL;
}

/* Whether this word is the operand of an assignment, itself or by a member. */
static bool is_assigned(const ek_token *word) {
  const int before = ek_code_of(word - 1);
  if (before == '.' || before == EK_ARROW || before == '*') return false;
  while (ek_code_of(word + 1) == '.' && ek_is_word(word + 2)) word += 2;
  const int after = ek_code_of(word + 1);
  return after == '=' || after == EK_UPDATE || after == EK_INCREMENT || after == EK_DECREMENT ||
         ((before == EK_INCREMENT || before == EK_DECREMENT) && after != '[' && after != EK_ARROW);
}

/* Whether the item may declare a parameter or a local variable of this name, before this use. */
static bool is_shadowed(const ek_item *item, const ek_token *word) {
  for (const ek_token *token = item->begin; token <= word; token++)
    if (token->symbol == word->symbol && ek_is_word(token - 1) && !ek_among(token[-1].symbol->text, "return else do"))
      return true;
  return false;
}

static void judge_token(ek_program *program, const ek_item *item, const ek_token *token) {
  const int code = ek_code_of(token);
  if (is_long_double(token))
    ek_refuse(program, token, "the device has no long double. Use double, and no L on a floating constant.");
  if (code == EK_KW_THREAD_LOCAL)
    ek_refuse(program, token, "nothing on the device is thread-local. Use a local variable, or a scratch view.");
  if (code == EK_KW_GENERIC || code == EK_KW_COMPLEX || code == EK_KW_ATOMIC ||
      (code == '(' && ek_code_of(token + 1) == '{' && !ek_is_word(token - 1)))
    ek_refuse(program, token,
              "this kernel is compiled as C++, which has no %s. Write it without, or keep the kernel and its device "
              "code to C.",
              code == '(' ? "statement expressions" : token->symbol->text);
  if (code == EK_NUMBER && strstr(token->symbol->text, "_ek_counter"))
    ek_refuse(program, token,
              "__COUNTER__ has another value on the device. Use it only to make names, or use __LINE__.");
  if (code == EK_NAME && is_assigned(token) && ek_global_mark(program, program->unit, token->symbol->text) &&
      !is_shadowed(item, token))
    ek_refuse(program, token, "a kernel may only read the EK_GLOBAL '%s'. Write to a view or a reducer instead.",
              token->symbol->text);
  if (code == EK_NAME && token->symbol->overridden && !token->symbol->declarers && ek_code_of(token + 1) == '(' &&
      ek_code_of(token - 1) != '.' && ek_code_of(token - 1) != EK_SCOPE && ek_code_of(token - 1) != EK_ARROW &&
      !ek_is_word(token - 1))
    ek_add_refusals(&program->arena, &program->refusals, token->symbol->missing);

  /* In "a[static 3]" there is no variable. */
  if ((code == EK_KW_STATIC || code == EK_KW_EXTERN) && token > item->begin && ek_code_of(token - 1) != '[') {
    const ek_token *start = token;
    while (ek_code_of(start - 1) == EK_KW_CONST || ek_spelled(start - 1, "constexpr")) start--;
    const ek_token *const variable = ek_mutable_variable(start, item->end);
    if (variable) refuse_variable(program, variable);
  }
}

void ek_judge_item(ek_program *program, const ek_item *item) {
  if (item->variable) refuse_variable(program, item->variable);
  for (const ek_token *token = item->begin; token < item->end; token++) {
    ek_add_refusals(&program->arena, &program->refusals, token->refusal);
    if (!token->device_only && !token->library) judge_token(program, item, token);
  }
}
