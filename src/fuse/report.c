/* Each line about launches that stayed apart starts with the place in the user's code that kept them so. */
#include "fuse/report.h"

#include "base/settings.h"
#include "memory/handle.h"

#include <string.h>

static const char *name_of(const ek_effects *effects) {
  if (effects->plan) return effects->plan->site.name;
  return effects->touches[0].access == EK_READ ? "(copy)" : "(fill)";
}

void ek_name_group(ek_text *text, const ek_effects *const *members, int count) {
  bool repeats = false;
  for (int k = 0; k < count; k++) {
    int earlier = 0;
    while (earlier < k && name_of(members[earlier]) != name_of(members[k])) earlier++;
    if (earlier == k) ek_text_printf(text, "%s%s", k ? " + " : "", name_of(members[k]));
    repeats |= earlier < k;
  }
  if (repeats) ek_text_printf(text, " (%d launches)", count);
}

/* The profile's row with this text, which it frees. */
static ek_row *line_of(const ek_exec *exec, ek_text *text) {
  ek_row *const row = ek_totals_row(EK_ROW_FUSION, NULL, ek_text_string(text), exec->device->name);
  ek_text_free(text);
  return row;
}

ek_row *ek_report_group(const ek_exec *exec, const char *how, const ek_effects *const *members, int count) {
  if (!ek_config.profile) return NULL;
  ek_text text = {0};
  ek_text_printf(&text, "%s: ", how);
  ek_name_group(&text, members, count);
  return line_of(exec, &text);
}

static void put_place(ek_text *text, const char *file, int line) {
  if (file) ek_text_printf(text, "%s:%d: ", file, line);
}

static void put_obstacle(ek_text *text, const ek_effects *effects) {
  static const char *const words[] = {
      [EK_OBSTACLE_UNREAD] = "is not plain C that is the same on every processor",
      [EK_OBSTACLE_POINTER] = "may reach memory through a raw pointer",
      [EK_OBSTACLE_SYNCHRONISES] = "has items that synchronise or print",
      [EK_OBSTACLE_ATOMICS] = "updates a view atomically or through a pointer",
      [EK_OBSTACLE_TEAMS] = "is a team kernel",
      [EK_OBSTACLE_SCAN] = "is a scan",
      [EK_OBSTACLE_CHECKED] = "is built with EK_CHECK",
  };
  put_place(text, effects->file, effects->line);
  ek_text_printf(text, "%s %s", name_of(effects), words[effects->obstacle]);
}

static void put_touch(ek_text *text, const ek_effects *effects, const ek_touch *touch) {
  const char *const verb = touch->access & EK_WRITE ? "writes" : "reads";
  ek_text_printf(text, "%s %s ", name_of(effects), touch->result ? "delivers" : verb);
  const char *const label = ek_block_label_at((const char *)(uintptr_t)touch->low); // NOLINT(performance-no-int-to-ptr)
  ek_text_printf(text, "%s", effects->plan ? effects->plan->fields[touch->field].name : "it");
  if (label && effects->plan && strcmp(label, effects->plan->fields[touch->field].name) != 0)
    ek_text_printf(text, " (\"%s\")", label);
  if (touch->indirect) ek_text_printf(text, " at an unknown subscript");
}

static void put_conflict(ek_text *text, const ek_effects *earlier, const ek_effects *later,
                         const ek_dependence *found) {
  put_place(text, found->later->file, found->later->line);
  put_touch(text, later, found->later);
  ek_text_printf(text, found->earlier->result || !earlier->plan ? ", and " : ", and another item of ");
  put_touch(text, earlier, found->earlier);
  if (found->earlier->file) ek_text_printf(text, " (%s:%d)", found->earlier->file, found->earlier->line);
}

static void put_pair(ek_text *text, const ek_effects *earlier, const ek_effects *later) {
  ek_text_printf(text, "apart: %s | %s: ", name_of(earlier), name_of(later));
}

ek_row *ek_report_dependence(const ek_exec *exec, const ek_effects *earlier, const ek_effects *later,
                             const ek_dependence *dependence) {
  if (!ek_config.profile) return NULL;
  ek_text text = {0};
  put_pair(&text, earlier, later);
  if (later->obstacle || earlier->obstacle)
    put_obstacle(&text, later->obstacle ? later : earlier);
  else if (dependence->later)
    put_conflict(&text, earlier, later, dependence);
  return line_of(exec, &text);
}

ek_row *ek_report_reason(const ek_exec *exec, const ek_effects *earlier, const ek_effects *later, const char *reason) {
  if (!ek_config.profile) return NULL;
  ek_text text = {0};
  put_pair(&text, earlier, later);
  put_place(&text, later->file, later->line);
  ek_text_printf(&text, "%s", reason);
  return line_of(exec, &text);
}

void ek_report_urgent(const ek_exec *exec, const ek_effects *effects, const char *urgency) {
  if (!ek_config.profile) return;
  ek_text text = {0};
  ek_text_printf(&text, "flush: ");
  if (!ek_effects_are_known(effects)) {
    put_obstacle(&text, effects);
  } else {
    put_place(&text, effects->file, effects->line);
    ek_text_printf(&text, "%s %s", name_of(effects), urgency);
  }
  ek_totals_count(line_of(exec, &text));
}

void ek_report_pause(const ek_exec *exec) {
  const char *const line = "not held: holding the launches before had cost more than fusing them gained";
  ek_totals_count(ek_totals_row(EK_ROW_FUSION, NULL, line, exec->device->name));
}
