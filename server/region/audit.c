/* A note carries copies of its names, since the agent may have left before it is written. */
#include "region/audit.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/text.h"
#include "grid/audit.h"
#include "region/state.h"

struct note {
    struct audit_entry entry;
    char actor_name[sizeof((struct agent *)NULL)->name];
    char region_name[REGIONS_NAME_SIZE];
    char text[AUDIT_TEXT_SIZE];
};

static void log_lost(const char *actor_name, const char *text, const char *cause)
{
    log_error("missing from the audit log (%s): %s %s", cause, actor_name, text);
}

static bool write_note(struct db *db, void *context, struct error *error)
{
    return audit_add(db, &((const struct note *)context)->entry, error);
}

static void run(struct db *db, void *context)
{
    struct note *note = context;
    struct error error;
    if (!db_transaction(db, write_note, note, &error))
        log_lost(note->actor_name, note->text, error.text);
    free(note);
}

void audit_note(const struct region *region, const struct agent *agent, const char *format, ...)
{
    char text[AUDIT_TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);

    struct note *note = malloc(sizeof *note);
    if (note) {
        note->entry = (struct audit_entry){.unix_s = clock_unix_s(),
                                           .actor_id = agent->actor.id,
                                           .region_id = region->identity.id,
                                           .actor_name = note->actor_name,
                                           .region_name = note->region_name,
                                           .text = note->text};
        text_copy(note->actor_name, sizeof note->actor_name, agent->name);
        text_copy(note->region_name, sizeof note->region_name, region->identity.name);
        text_copy(note->text, sizeof note->text, text);
        if (grid_submit(region->grid, GRID_COMMITS, run, note))
            return;
    }
    free(note);
    log_lost(agent->name, text, "the server is too busy");
}
