/* Definitions in other files. Each translation unit with a region lists itself here while it is loaded, so a member of
 * an archive that the linker left out is never seen. Among those that define a name, this chooses as the linkers
 * did. */
#include "frontend/program.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

typedef struct listed_unit {
  struct listed_unit *next;
  ek_mark_ *const *marks;
} listed_unit;

/* Constructors call in with the loader's lock held, so this lock is never held around a call to the loader. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static listed_unit *listed; /* the latest first */
static _Atomic unsigned generation;

void ek_list_unit_(ek_mark_ *const *marks, int loaded) {
  pthread_mutex_lock(&lock);
  listed_unit **link = &listed;
  while (*link && (*link)->marks != marks) link = &(*link)->next;
  listed_unit *unit = *link;
  if (unit && !loaded) {
    *link = unit->next;
    free(unit);
  } else if (!unit && loaded && (unit = malloc(sizeof *unit))) {
    *unit = (listed_unit){listed, marks};
    listed = unit;
  }
  generation++;
  pthread_mutex_unlock(&lock);
}

unsigned ek_units_generation(void) { return generation; }

/* A cheap test that spares most units a parse. */
static bool may_define(const ek_mark_ *mark, const char *name) {
  for (const char *text = NULL; mark; mark = mark->next) {
    if (mark->kind == EK_MARK_IMPORT_ && mark->values && strstr(mark->values, name)) return true;
    if (!mark->text || mark->text == text) continue;
    text = mark->text;
    if (strstr(text, name) || strstr(text, "##")) return true;
  }
  return false;
}

/* Fills in at most `room` units, and returns how many there are. It allocates nothing, since that may not return. */
static size_t copy_list(const ek_mark_ **units, size_t room) {
  size_t count = 0;
  pthread_mutex_lock(&lock);
  for (const listed_unit *unit = listed; unit; unit = unit->next, count++)
    if (count < room) units[count] = *unit->marks;
  pthread_mutex_unlock(&lock);
  return count;
}

/* The program or shared library that holds an address. In a static program all are NULL. */
static const void *module_of(const void *address) {
  Dl_info info;
  return dladdr(address, &info) ? info.dli_fbase : NULL;
}

/* The module that the dynamic linker binds a name to, as seen from the one with `user` in it; or NULL. */
static const void *exporter_of(const char *name, const void *user) {
  Dl_info info;
  const void *address = dlsym(RTLD_DEFAULT, name);
  void *const handle = !address && dladdr(user, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  if (handle) address = dlsym(handle, name), dlclose(handle);
  return address ? module_of(address) : NULL;
}

static bool exports(const void *inside, const char *name) {
  Dl_info info;
  void *const handle = dladdr(inside, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
  const void *const address = handle ? dlsym(handle, name) : NULL;
  if (handle) dlclose(handle);
  return address && module_of(address) == info.dli_fbase;
}

/* Within one module a strong definition beats a weak one, and otherwise the first in the link does. */
static ek_cobject *definition_in(ek_program *program, const void *module, const ek_cobject *wanted) {
  const size_t room = copy_list(NULL, 0);
  const ek_mark_ **const units = ek_arena_allocate(&program->arena, room * sizeof *units);
  const size_t count = copy_list(units, room);
  ek_cobject *best = NULL;
  for (size_t i = count < room ? count : room; i-- > 0 && (!best || best->is_weak);) {
    if (!units[i] || !may_define(units[i], wanted->name->text) || module_of(units[i]) != module) continue;
    const ek_unit *const unit = ek_unit_like(wanted->unit, units[i]);
    ek_cobject *const found = unit->host.cplusplus ? NULL : ek_find_object(unit, wanted->name->text, false);
    const bool is_inline_only = found && found->body_tokens && found->only_inline;
    if (found && found->defined && found->storage == EK_STORAGE_EXTERN && !is_inline_only && (!best || !found->is_weak))
      best = found;
  }
  return best;
}

ek_cobject *ek_link_object(ek_program *program, ek_cobject *object) {
  const void *const inside = object->unit->marks, *const own = module_of(inside);
  const char *const name = object->name->text;
  ek_cobject *const nearby = definition_in(program, own, object);
  if (nearby && !exports(inside, name)) return nearby;
  const void *const exporter = exporter_of(name, inside);
  return !exporter || exporter == own ? nearby : definition_in(program, exporter, object);
}
