/* The front end's stages in order, and what it remembers. One lock covers it all: a unit takes a few milliseconds,
 * where a device compiler takes dozens. A unit is known by a digest of its marks as well as their address, which
 * another library may take after a dlclose. */
#include "frontend/merge.h"
#include "frontend/preprocess/preprocessor.h"
#include "frontend/program.h"

#include <ctype.h>
#include <pthread.h>
#include <stdlib.h>

typedef struct ek_translation_owner {
  ek_translation translation;
  ek_arena arena;
  const ek_dialect *dialect;
  const char *macros;
  unsigned generation;
  const ek_translation *sibling; /* of the same kernel, for another target */
  struct ek_translation_owner *next;
} owner;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ek_unit *units;
static owner *owners;
static unsigned visits;

/* Units. */

static ek_digest digest_of(const ek_unit *model, const ek_mark_ *mark) {
  ek_digest digest = ek_digest_string(EK_DIGEST_START, model->macros);
  for (const char *text = NULL; mark; mark = mark->next) {
    digest = ek_digest_bytes(digest, &mark->kind, sizeof mark->kind);
    digest = ek_digest_bytes(digest, &mark->line, sizeof mark->line);
    digest = ek_digest_bytes(digest, &mark->host_flags, sizeof mark->host_flags);
    digest = ek_digest_string(ek_digest_string(digest, mark->file), mark->name);
    digest = ek_digest_string(ek_digest_string(digest, mark->values), mark->calls);
    digest = ek_digest_string(digest, mark->host_macros);
    if (mark->text && mark->text != text) digest = ek_digest_string(digest, text = mark->text);
  }
  return digest;
}

static void read_unit(ek_unit *unit) {
  if (setjmp(unit->abandon)) return;
  ek_preprocess(unit);
  (unit->as_cplusplus ? ek_outline : ek_parse)(unit);
}

ek_unit *ek_unit_like(const ek_unit *model, const ek_mark_ *marks) {
  const ek_digest digest = digest_of(model, marks);
  for (ek_unit *unit = units; unit; unit = unit->next)
    if (unit->marks == marks && unit->digest == digest && unit->dialect == model->dialect &&
        unit->checked == model->checked && unit->as_cplusplus == model->as_cplusplus)
      return unit;

  ek_arena arena = {0};
  ek_unit *const unit = ek_new(&arena, ek_unit);
  *unit = (ek_unit){.arena = arena,
                    .marks = marks,
                    .dialect = model->dialect,
                    .checked = model->checked,
                    .as_cplusplus = model->as_cplusplus,
                    .digest = digest,
                    .next = units};
  units = unit;
  unit->macros = ek_arena_printf(&unit->arena, "%s", model->macros);
  read_unit(unit);
  return unit;
}

static void forget_units(void) {
  while (units) {
    ek_arena arena = units->arena, scratch = units->scratch;
    units = units->next;
    ek_arena_free(&scratch);
    ek_arena_free(&arena);
  }
}

static bool is_cplusplus(const ek_mark_ *mark) {
  ek_host host;
  while (mark && mark->kind != EK_MARK_BEGIN_) mark = mark->next;
  ek_learn_host(&host, mark);
  return host.cplusplus;
}

/* What both routes share. */

void ek_refuse_missing_kernel(ek_program *program) {
  const ek_kernel_site *const site = program->site;
  const ek_unit *const unit = program->unit;
  const char *why = "it is outside any region. Put it between EK_KERNELS_BEGIN and EK_KERNELS_END.";
  for (size_t i = 0; i < unit->extents.count; i++) {
    const ek_extent *const extent = &unit->extents.at[i];
    if (extent->first > site->line || site->line > extent->last || !ek_same_file(extent->file, site->file)) continue;
    why = "an #if hides it from the device. Launch it on ek_host_exec().";
    const ek_symbol *name = ek_find_name(unit, ek_arena_printf(&program->arena, "%s_ek_item", site->name));
    if (!name || !name->missing) name = ek_find_name(unit, site->name);
    if (!name || !name->missing) continue;
    ek_add_refusals(&program->arena, &program->refusals, name->missing);
    return;
  }
  ek_add_refusals(&program->arena, &program->refusals,
                  ek_refusal_at(&program->arena, site->file, site->line, "%s", why));
}

void ek_note_words(ek_facts *facts, const ek_token *begin, const ek_token *end) {
  for (const ek_token *token = begin; token < end; token++) {
    if (ek_code_of(token) != EK_NAME) continue;
    const char *const word = token->symbol->text;
    facts->lane_loops |= strcmp(word, "EK_LANE_LOOP_") == 0;
    facts->uses_threads |=
        token->library ? ek_among(word, "EK_THREAD_LOOP_ EK_SPREAD_LOOP_") : strcmp(word, "team_rank") == 0;
    facts->reports |= strcmp(word, "ek_report_error_") == 0;
    facts->prints |= word[0] == 'p' && ek_among(word, "printf puts putchar");
  }
}

const ek_mark_ *ek_global_mark(const ek_program *program, const ek_unit *unit, const char *name) {
  const ek_mark_ *declared = unit->marks, *own = program->unit->marks;
  while (declared && (declared->kind != EK_MARK_GLOBAL_ || strcmp(declared->name, name) != 0))
    declared = declared->next;
  if (unit == program->unit) return declared;
  while (declared && own && (own->kind != EK_MARK_GLOBAL_ || own->address != declared->address)) own = own->next;
  return declared ? own : NULL;
}

void ek_spell(ek_text *text, const char *name) {
  for (; *name; name++)
    if (*name & 0x80 || *name == '$' || *name == '\\')
      ek_text_printf(text, "_u%02X", (unsigned char)*name);
    else
      ek_text_append(text, name, 1);
}

void ek_write_line_mark(ek_text *text, const char *file, int line) {
  ek_text_printf(text, "%s#line %d \"", !text->length || text->data[text->length - 1] == '\n' ? "" : "\n", line);
  for (; *file; file++)
    ek_text_printf(text, *file == '"' || *file == '\\' ? "\\%c" : (unsigned char)*file < ' ' ? "\\%03o" : "%c", *file);
  ek_text_printf(text, "\"\n");
}

/* Translating. */

static void translate_c(ek_program *program, ek_text *code) {
  ek_reach(program);
  if (!program->refusals) ek_check_arguments(program);
  if (program->roots[EK_ROOT_ITEM]) ek_analyse_calls(program);
  if (program->refusals) return;
  for (size_t i = 0; i < program->definitions.count; i++) {
    ek_cobject *const function = program->definitions.at[i];
    if (function->body && !function->lowered) {
      ek_settle_order(function);
      ek_lower(function);
    }
    ek_add_refusals(&program->arena, &program->warnings, function->warnings);
  }
  ek_analyse_accesses(program);
  ek_analyse_team_rules(program);
  ek_analyse_freedom(program);
  ek_emit(program, code);
}

static void translate_in(ek_program *program, bool as_cplusplus) {
  ek_translation *const translation = program->translation;
  const ek_unit model = {.dialect = translation->owner->dialect,
                         .macros = translation->owner->macros,
                         .checked = program->site->kernel && program->site->kernel->checked,
                         .as_cplusplus = as_cplusplus};
  program->unit = ek_unit_like(&model, program->site->unit);
  program->visit = ++visits;
  program->refusals = program->unit->refusals;
  program->globals.count = 0;
  translation->facts = (ek_facts){0};
  translation->as_cplusplus = as_cplusplus;
  if (!program->refusals) (as_cplusplus ? ek_pass_on : translate_c)(program, &program->texts[0]);
}

/* Whether the code has a word that begins so, or if not `is_prefix`, calls a function of exactly this name. */
static bool is_in_text(const void *text, const char *word, size_t length, bool is_prefix) {
  const ek_text *const code = text;
  const char *const end = code->data + code->length;
  for (const char *at = code->data; (at = memmem(at, (size_t)(end - at), word, length)); at += length) {
    const bool begins_word = at == code->data || !(isalnum((unsigned char)at[-1]) || at[-1] == '_');
    if (begins_word && (is_prefix || at[length] == '(' || at[length] == '<')) return true;
  }
  return false;
}

/* Puts the device headers that the code needs before it, and copies it and its globals to the translation's arena. */
static void keep_code(ek_program *program) {
  const ek_unit *const unit = program->unit;
  const ek_text *const code = &program->texts[0];
  const char *head = unit->as_cplusplus ? "#include <device/cplusplus.cuh>\n" : "#include <device/c_runtime.cuh>\n";
  if (unit->as_cplusplus)
    head = ek_arena_printf(&program->arena, "#define EK_HOST_CPLUSPLUS_ %d\n%s", unit->host.cplusplus, head);
  for (size_t i = 0; unit->as_cplusplus && i < unit->headers.count; i++)
    head = ek_arena_printf(&program->arena, "%s#include <%s>\n", head, unit->headers.at[i]);
  for (const ek_embedded_file *header = unit->dialect->headers; header->name; header++)
    if (ek_header_is_wanted(header, "Device: supplies ", is_in_text, code))
      head = ek_arena_printf(&program->arena, "%s#include <%s>\n", head, header->name);
  /* What namespace ek_c declares comes before any built-in of the same name. */
  program->translation->code = ek_arena_printf(
      program->kept, "%snamespace ek_c::ek_user {\n%s\n}\nnamespace ek_user = ek_c::ek_user;\n", head, code->data);

  ek_used_global *const globals = ek_arena_allocate(program->kept, program->globals.count * sizeof *globals);
  for (size_t i = 0; i < program->globals.count; i++)
    globals[i] = (ek_used_global){program->globals.at[i].mark,
                                  ek_arena_printf(program->kept, "%s", program->globals.at[i].name)};
  program->translation->globals = globals;
  program->translation->global_count = program->globals.count;
}

static int by_place(const void *left, const void *right) {
  const ek_refusal *const a = *(const ek_refusal *const *)left, *const b = *(const ek_refusal *const *)right;
  const int by_file = strcmp(a->file, b->file);
  return by_file ? by_file : a->line != b->line ? a->line - b->line : strcmp(a->message, b->message);
}

/* The refusals as lines of text, sorted by file and line; or NULL if there are none. */
static const char *listed(ek_program *program, const ek_refusal *chain) {
  EK_LIST(const ek_refusal *) all = {0};
  for (; chain; chain = chain->next) ek_push(&program->arena, all, chain);
  if (!all.count) return NULL;
  qsort((void *)all.at, all.count, sizeof *all.at, by_place);
  const char *lines = "";
  for (size_t i = 0; i < all.count && i < EK_REFUSAL_LIMIT; i++)
    lines = ek_arena_printf(&program->arena, "%s%s%s:%d: %s", lines, i ? "\n" : "", all.at[i]->file, all.at[i]->line,
                            all.at[i]->message);
  return ek_arena_printf(program->kept, "%s%s", lines, all.count > EK_REFUSAL_LIMIT ? "\nAnd more." : "");
}

static const ek_translation *find_or_translate(const ek_kernel_site *kernel, const ek_dialect *dialect,
                                               const char *macros);

static void translate_merge(ek_program *program) {
  const ek_merge *const merge = program->site->merge;
  const owner *const own = program->translation->owner;
  const ek_translation *members[EK_MERGE_MEMBERS];
  for (int k = 0; k < merge->count; k++)
    members[k] = find_or_translate(merge->members[k].site, own->dialect, own->macros);
  ek_translate_merge(program, members);
}

/* A C file is read again as C++ if code that is for the device alone could not be read as C. */
static void translate(void *context) {
  ek_program *const program = context;
  ek_translation *const translation = program->translation;
  translation->owner->macros = ek_arena_printf(program->kept, "%s", translation->owner->macros);
  if (program->site->merge) {
    translate_merge(program);
    return;
  }
  translate_in(program, is_cplusplus(program->site->unit));
  for (const ek_refusal *refusal = program->refusals; refusal && !translation->as_cplusplus; refusal = refusal->next)
    if (refusal->maybe_cplusplus) translate_in(program, true);

  translation->refusals = listed(program, program->refusals);
  translation->warnings = listed(program, program->warnings);
  translation->status = program->refusals ? EK_ERROR_COMPILE : EK_OK;
  if (!program->refusals && !program->texts[0].failed) keep_code(program);
}

static const ek_translation *make_translation(const ek_kernel_site *site, const ek_dialect *dialect,
                                              const char *macros) {
  static const ek_translation no_memory = {.status = EK_ERROR_MEMORY,
                                           .refusals = "There is no host memory to read it."};
  owner *const made = calloc(1, sizeof *made);
  if (!made) return &no_memory;
  *made = (owner){.translation.owner = made,
                  .dialect = dialect,
                  .macros = macros,
                  .generation = ek_units_generation(),
                  .next = owners};
  ek_program program = {.kept = &made->arena, .site = site, .translation = &made->translation};
  bool finished = ek_run_with_arenas(translate, &program);
  ek_arena_free(&program.arena);
  for (size_t i = 0; i < sizeof program.texts / sizeof *program.texts; i++) {
    finished &= !program.texts[i].failed;
    ek_text_free(&program.texts[i]);
  }
  if (!finished) {
    forget_units(); /* one may be half made */
    ek_arena_free(&made->arena);
    free(made);
    return &no_memory;
  }
  owners = made;
  if (site->translations) made->sibling = *site->translations, *site->translations = &made->translation;
  return &made->translation;
}

static const ek_translation *find_or_translate(const ek_kernel_site *kernel, const ek_dialect *dialect,
                                               const char *macros) {
  const ek_translation *found = kernel->translations ? *kernel->translations : NULL;
  while (found && (found->owner->dialect != dialect || strcmp(found->owner->macros, macros) != 0))
    found = found->owner->sibling;
  /* A library that was loaded since may have what was missing. */
  if (!found || (found->status && found->owner->generation != ek_units_generation()))
    found = make_translation(kernel, dialect, macros);
  return found;
}

static void lock_translations(void) { pthread_mutex_lock(&lock); }
static void unlock_translations(void) { pthread_mutex_unlock(&lock); }

/* The child of a fork must be able to translate, whatever another thread was doing. A fork takes locks in the reverse
 * order of their guards. So this one comes after that of the errors, which a translation needs, and before the rest,
 * under which sim may run a kernel and translate it. */
__attribute__((constructor(102))) static void guard_fork(void) {
  pthread_atfork(lock_translations, unlock_translations, unlock_translations);
}

const ek_translation *ek_translate(const ek_kernel_site *kernel, const ek_dialect *dialect, const char *macros) {
  pthread_mutex_lock(&lock);
  const ek_translation *const found = find_or_translate(kernel, dialect, macros);
  pthread_mutex_unlock(&lock);
  return found;
}

void ek_translations_clear(void) {
  pthread_mutex_lock(&lock);
  forget_units();
  while (owners) {
    owner *const gone = owners;
    owners = gone->next;
    ek_arena_free(&gone->arena);
    free(gone);
  }
  pthread_mutex_unlock(&lock);
}
