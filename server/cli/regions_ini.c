/* inih is given one line at a time. It would cut long section names short, keep quiet about empty
 * sections and take an indented line to continue a value, so those are dealt with on the way. */
#include "cli/regions_ini.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/array.h"
#include "base/text.h"
#include "cli/text_file.h"
#include "formats/binding.h"
#include "world/settings.h"

enum key { KEY_ID, KEY_LOCATION, KEY_SIZE_X, KEY_SIZE_Y, KEY_MAX_AGENTS, KEY_COUNT };
enum { VALUE_SIZE = 128, SHOWN_KEY_SIZE = 48 };

static const struct {
    const char *name, *expected;
} KEYS[KEY_COUNT] = {
    [KEY_ID] = {"RegionUUID", "a UUID"},
    [KEY_LOCATION] = {"Location", "a place such as 1000,1000, with numbers up to 65535"},
    [KEY_SIZE_X] = {"SizeX", "a number of metres"},
    [KEY_SIZE_Y] = {"SizeY", "a number of metres"},
    [KEY_MAX_AGENTS] = {"MaxAgents", "a number from 1 to 65535"},
};

struct ini_reading {
    struct regions_ini *ini;
    struct error *error;
    const char *rest;
    size_t line;
    bool has_failed; /* on that line */
    /* Of the present section. */
    bool is_given[KEY_COUNT];
    uint32_t depth_m;
};

bool regions_parse_place(const char *text, struct region_record *record)
{
    char x[VALUE_SIZE] = "";
    const size_t length = strcspn(text, ",");
    int64_t east, north;
    if (!text[length] || length >= sizeof x)
        return false;
    memcpy(x, text, length);
    if (!text_to_integer(x, 0, REGIONS_MAX_GRID_POSITION, &east) ||
        !text_to_integer(text + length + 1, 0, REGIONS_MAX_GRID_POSITION, &north))
        return false;
    record->grid_x = (uint32_t)east;
    record->grid_y = (uint32_t)north;
    return true;
}

/* Drops the spaces and any quotes around it. */
static char *trim(char *text)
{
    static const char AROUND[] = " \t\"'";
    size_t length = strlen(text);
    while (length > 0 && strchr(AROUND, text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, AROUND);
}

static bool end_section(struct ini_reading *reading)
{
    if (reading->ini->count == 0)
        return true;
    const struct listed_region *region = &reading->ini->regions[reading->ini->count - 1];
    if (!reading->is_given[KEY_LOCATION])
        error_set(reading->error, "this region has no Location; add one, such as 1000,1000");
    else if (region->record.size_m != reading->depth_m)
        error_set(reading->error, "this region is %u by %u m; make SizeX and SizeY the same",
                  region->record.size_m, reading->depth_m);
    else
        return true;
    reading->line = region->line;
    return false;
}

static bool begin_section(struct ini_reading *reading, char *heading)
{
    struct regions_ini *ini = reading->ini;
    char *end = strchr(heading, ']'), *name = heading + 1 + strspn(heading + 1, " \t");
    if (!end_section(reading))
        return false;
    if (!end)
        return error_set(reading->error, "the region's name lacks its closing ]");
    while (end > name && isblank((uint8_t)end[-1]))
        end--;
    *end = '\0';
    struct listed_region region = {.record.size_m = REGIONS_CELL_M, .line = reading->line};
    if (!text_copy(region.record.name, sizeof region.record.name, name))
        return error_set(reading->error, "a region's name is at most %d bytes",
                         REGIONS_NAME_SIZE - 1);
    if (ini->count == REGIONS_INI_MAX_REGIONS)
        return error_set(reading->error, "a file may list at most %d regions; split it",
                         REGIONS_INI_MAX_REGIONS);
    struct listed_region *regions = array_extend(ini->regions, ini->count, sizeof *regions);
    if (!regions)
        return error_no_memory(reading->error);
    ini->regions = regions;
    regions[ini->count++] = region;
    memset(reading->is_given, 0, sizeof reading->is_given);
    reading->depth_m = REGIONS_CELL_M;
    return true;
}

/* No key that matters has a long value, so a line that inih has no room for is cut. */
static char *next_line(char *line, int size, void *context)
{
    struct ini_reading *reading = context;
    if (reading->has_failed || !*reading->rest)
        return NULL;
    const char *start = reading->rest + strspn(reading->rest, " \t");
    snprintf(line, (size_t)size, "%.*s", (int)strcspn(start, "\r\n"), start);
    reading->rest += text_file_line_size(reading->rest);
    reading->line++;
    if (*line == '[') {
        reading->has_failed = !begin_section(reading, line);
        *line = '\0';
    }
    return line;
}

static void note_unused(struct regions_ini *ini, const char *key)
{
    char shown[SHOWN_KEY_SIZE], *list = ini->unused_keys;
    text_escape(shown, sizeof shown, key);
    const size_t length = strlen(shown), used = strlen(list);
    for (const char *at = list; *at; at += strspn(at, ", ")) {
        if (strncasecmp(at, shown, length) == 0 && (at[length] == ',' || !at[length]))
            return;
        at += strcspn(at, ",");
    }
    if (used + length + sizeof ", " <= sizeof ini->unused_keys)
        snprintf(list + used, sizeof ini->unused_keys - used, "%s%s", used ? ", " : "", shown);
}

static bool read_number(const char *text, int64_t high, uint32_t *number)
{
    int64_t value;
    const bool is_number = text_to_integer(text, 1, high, &value);
    *number = (uint32_t)value;
    return is_number;
}

static bool read_value(struct ini_reading *reading, enum key key, const char *text)
{
    struct listed_region *region = &reading->ini->regions[reading->ini->count - 1];
    switch (key) {
    case KEY_ID:
        return lludp_uuid_parse(text, strlen(text), &region->record.id);
    case KEY_LOCATION:
        return regions_parse_place(text, &region->record);
    case KEY_SIZE_X:
        return read_number(text, INT32_MAX, &region->record.size_m);
    case KEY_SIZE_Y:
        return read_number(text, INT32_MAX, &reading->depth_m);
    default:
        return read_number(text, SETTINGS_MAX_AGENT_LIMIT, &region->agent_limit);
    }
}

static bool take_known(struct ini_reading *reading, enum key key, const char *value)
{
    char copy[VALUE_SIZE], shown[VALUE_SIZE];
    snprintf(copy, sizeof copy, "%.*s", (int)strcspn(value, ";#"), value);
    const char *text = trim(copy);
    if (!*text)
        return true;
    if (reading->is_given[key])
        return error_set(reading->error,
                         "this region has a second %s; remove one, or put a [Name] "
                         "between them",
                         KEYS[key].name);
    reading->is_given[key] = true;
    text_escape(shown, sizeof shown, text);
    return read_value(reading, key, text) ||
           error_set(reading->error, "%s is \"%s\", which is not %s", KEYS[key].name, shown,
                     KEYS[key].expected);
}

static int take_key(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct ini_reading *reading = context;
    enum key key = 0;
    while (key < KEY_COUNT && strcasecmp(name, KEYS[key].name) != 0)
        key++;
    if (key == KEY_COUNT)
        note_unused(reading->ini, name);
    else if (reading->ini->count == 0)
        reading->has_failed = !error_set(reading->error, "put the region's [Name] above its keys");
    else
        reading->has_failed = !take_known(reading, key, value);
    return 1;
}

bool regions_ini_read(const char *path, struct regions_ini *ini, struct error *error)
{
    struct text_file file;
    if (!text_file_load(path, REGIONS_INI_MAX_BYTES, "UTF-8", &file, error))
        return false;
    struct ini_reading reading = {.ini = ini, .error = error, .rest = file.text};
    const int malformed_line = ini_parse_stream(next_line, &reading, take_key, &reading);
    free(file.text);
    if (malformed_line != 0)
        return error_set(error, "line %d: expected [Name], key = value or a comment after ;",
                         malformed_line);
    if (reading.has_failed || !end_section(&reading))
        return error_prefix(error, "line %zu", reading.line);
    return ini->count > 0 || error_set(error, "it lists no region; each starts with its [Name]");
}
