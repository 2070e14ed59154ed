/* skerry event add, list and remove. Viewers can find events but have no way to make one. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/command.h"
#include "grid/events.h"

enum {
    OPTION_HOST,
    OPTION_MINUTES,
    OPTION_REGION,
    OPTION_AT,
    OPTION_CATEGORY,
    OPTION_RATING,
    OPTION_COVER,
    OPTION_DESCRIPTION,
};
enum { OPTION_PAST };
enum { DEFAULT_MINUTES = 60, MAX_DIGITS = 9, MAX_HEIGHT_M = 4096, FIRST_YEAR = 1900 };

/* Leaves `number` alone if the option is absent. */
static bool read_number(const char *text, uint32_t *number)
{
    if (text)
        *number = (uint32_t)strtoul(text, NULL, 10);
    return !text || (*text && strlen(text) <= MAX_DIGITS && !text[strspn(text, "0123456789")]);
}

static int digits_at(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

/* Whatever is not a real date and time comes back from the calendar as another. */
static bool read_start(const char *text, int64_t *unix_s)
{
    static const char FORM[] = "0000-00-00 00:00";
    if (strlen(text) != strlen(FORM))
        return false;
    for (size_t i = 0; FORM[i]; i++) {
        if (FORM[i] == '0' ? text[i] < '0' || text[i] > '9' : text[i] != FORM[i])
            return false;
    }
    struct tm date = {.tm_year = digits_at(text) - FIRST_YEAR,
                      .tm_mon = digits_at(text + strlen("0000-")) - 1,
                      .tm_mday = digits_at(text + strlen("0000-00-")),
                      .tm_hour = digits_at(text + strlen("0000-00-00 ")),
                      .tm_min = digits_at(text + strlen("0000-00-00 00:"))};
    *unix_s = timegm(&date);
    return strncmp(clock_format(*unix_s).text, text, strlen(FORM)) == 0;
}

static bool read_position(const char *text, lludp_vec3 *position)
{
    float *axes[] = {&position->x, &position->y, &position->z};
    for (size_t i = 0; i < 3; i++) {
        char *end;
        *axes[i] = strtof(text, &end);
        if (end == text || *end != (i < 2 ? ',' : '\0') ||
            !(*axes[i] >= 0 && *axes[i] <= MAX_HEIGHT_M))
            return false;
        text = end + 1;
    }
    return true;
}

static bool read_category(const char *word, uint32_t *number)
{
    const struct event_category *category = EVENT_CATEGORIES;
    while (category->number != 0 && strcmp(category->word, word) != 0)
        category++;
    *number = category->number;
    return *number != 0;
}

static enum exit_status read_event(const struct call *call, struct event *event)
{
    const char *const *options = call->options;
    const char *description = options[OPTION_DESCRIPTION] ? options[OPTION_DESCRIPTION] : "";
    *event = (struct event){.minutes = DEFAULT_MINUTES};
    if (!text_copy(event->name, sizeof event->name, call->operands[0]) ||
        !text_copy(event->description, sizeof event->description, description))
        return command_wrong_call(call, "the name takes %d bytes of UTF-8, and --description %d",
                                  EVENT_NAME_SIZE - 1, EVENT_DESCRIPTION_SIZE - 1);
    if (!read_start(call->operands[1], &event->start_unix_s))
        return command_wrong_call(call, "give the start in UTC, as in \"2030-12-31 20:00\"");
    if (!options[OPTION_HOST])
        return command_wrong_call(call, "--host is needed: viewers hide an event that has none");
    if (!read_number(options[OPTION_MINUTES], &event->minutes) ||
        !read_number(options[OPTION_COVER], &event->cover_charge))
        return command_wrong_call(call, "--minutes and --cover take a whole number");
    if (options[OPTION_AT] && !read_position(options[OPTION_AT], &event->position))
        return command_wrong_call(call, "--at takes metres in the region, as in 128,128,25");
    if (options[OPTION_RATING] && !rating_choice_parse(options[OPTION_RATING], &event->rating))
        return command_wrong_call(call, "--rating takes PG, M or A");
    if (!read_category(options[OPTION_CATEGORY] ? options[OPTION_CATEGORY] : "misc",
                       &event->category))
        return command_wrong_call(call, "--category takes arts, charity, commercial, discussion, "
                                        "dj, education, games, misc, music, nightlife, pageants "
                                        "or sports");
    return EXIT_OK;
}

struct addition {
    const struct call *call;
    struct event event;
};

static bool add(struct db *db, void *context, struct error *error)
{
    struct addition *addition = context;
    struct event *event = &addition->event;
    const char *const *options = addition->call->options;
    struct account_name name;
    struct account host;
    struct region_record region;
    if (!account_name_parse(options[OPTION_HOST], &name, error) ||
        !accounts_find_by_name(db, &name, &host, error) ||
        !(options[OPTION_REGION] ? regions_find_by_name(db, options[OPTION_REGION], &region, error)
                                 : regions_find_default(db, &region, error)))
        return false;
    const float size_m = (float)region.size_m;
    if (!options[OPTION_AT])
        event->position = (lludp_vec3){size_m / 2, size_m / 2, 0};
    if (event->position.x >= size_m || event->position.y >= size_m)
        return error_set_kind(error, ERROR_REFUSED, "--at lies outside %s, which is %.0f m wide",
                              region.name, (double)size_m);
    event->host_id = host.id;
    event->region_id = region.id;
    return events_add(db, event, clock_unix_s(), error);
}

static enum exit_status run_in(const struct call *call,
                               bool (*enclose)(struct db *, db_work *, void *, struct error *),
                               db_work *work, void *context)
{
    struct error error;
    struct grid *grid = command_open_grid(call, &error);
    const bool succeeded = grid && enclose(grid_db(grid), work, context, &error);
    grid_close(grid);
    return succeeded ? EXIT_OK : command_fail(&error);
}

static enum exit_status run_add(const struct call *call)
{
    struct addition addition = {.call = call};
    enum exit_status status = read_event(call, &addition.event);
    if (status == EXIT_OK)
        status = run_in(call, db_transaction, add, &addition);
    if (status == EXIT_OK)
        printf("Added event %" PRIu32 ".\n", addition.event.id);
    return status;
}

const struct command event_add_command = {
    .name = "event add",
    .summary = "Add an event for viewers to find; its start is in UTC",
    .operands = {"NAME", "\"YYYY-MM-DD HH:MM\""},
    .options =
        {
            [OPTION_HOST] = {"host", "\"First Last\"", "who runs it; required"},
            [OPTION_MINUTES] = {"minutes", "N", "how long it lasts; default 60"},
            [OPTION_REGION] = {"region", "NAME", "where; default the first region"},
            [OPTION_AT] = {"at", "X,Y,Z", "where in the region; default the middle"},
            [OPTION_CATEGORY] = {"category", "WORD", "such as music or education; default misc"},
            [OPTION_RATING] = {"rating", "RATING", "PG, M or A; default the region's"},
            [OPTION_COVER] = {"cover", "AMOUNT", "a cover charge to announce"},
            [OPTION_DESCRIPTION] = {"description", "TEXT", "what to expect"},
        },
    .run = run_add,
};

static void print_event(const struct event *event, void *context)
{
    (void)context;
    printf("%" PRIu32 "  %.16s UTC  %" PRIu32 " min  %s  %s (%.0f, %.0f, %.0f)  %s: %s\n",
           event->id, clock_format(event->start_unix_s).text, event->minutes,
           rating_choice_name(event->rating), event->region_name, (double)event->position.x,
           (double)event->position.y, (double)event->position.z,
           event_category_title(event->category), event->name);
}

static bool list(struct db *db, void *period, struct error *error)
{
    return events_list(db, *(struct event_period *)period, print_event, NULL, error);
}

static enum exit_status run_list(const struct call *call)
{
    struct event_period period = {call->options[OPTION_PAST] ? 0 : clock_unix_s(), INT64_MAX};
    return run_in(call, db_snapshot, list, &period);
}

const struct command event_list_command = {
    .name = "event list",
    .summary = "Show the events that are on or to come",
    .options = {[OPTION_PAST] = {"past", NULL, "those that are over too"}},
    .run = run_list,
};

static bool remove_event(struct db *db, void *id, struct error *error)
{
    return events_remove(db, *(uint32_t *)id, error);
}

static enum exit_status run_remove(const struct call *call)
{
    uint32_t id = 0;
    if (!read_number(call->operands[0], &id))
        return command_wrong_call(call, "give the number that \"skerry event list\" shows");
    const enum exit_status status = run_in(call, db_transaction, remove_event, &id);
    if (status == EXIT_OK)
        printf("Removed event %" PRIu32 ".\n", id);
    return status;
}

const struct command event_remove_command = {
    .name = "event remove",
    .summary = "Remove an event, and people's reminders of it",
    .operands = {"NUMBER"},
    .run = run_remove,
};
