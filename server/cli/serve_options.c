/* One table gives every key of the configuration file, and how its value is read. */
#include "cli/serve_options.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "db/db.h"
#include "world/settings.h"

enum {
    DEFAULT_PORT = 9000,
    MS_PER_S = 1000,
    MAX_TIMEOUT_S = 24 * 60 * 60,
    BYTES_PER_KBIT = 125,
    MIN_KBIT_PER_S = 50,
    MAX_KBIT_PER_S = 10 * 1000 * 1000,
};

struct key {
    const char *name;
    bool (*parse)(const struct key *key, const char *text, void *field, struct error *error);
    size_t offset;
    uint32_t low, high, scale; /* of a number */
};

static bool read_number(const char *text, uint32_t low, uint32_t high, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return isdigit((unsigned char)*text) && !*end && value >= low && value <= high;
}

static bool parse_number(const struct key *key, const char *text, void *field, struct error *error)
{
    uint32_t number;
    if (!read_number(text, key->low, key->high, &number))
        return error_set(error, "'%s' is not a whole number from %u to %u", text, key->low,
                         key->high);
    *(uint32_t *)field = number * key->scale;
    return true;
}

static bool parse_address(const struct key *key, const char *text, void *field, struct error *error)
{
    const char *colon = strchr(text, ':');
    char host[INET_ADDRSTRLEN] = "";
    if (colon && (size_t)(colon - text) < sizeof host)
        memcpy(host, text, (size_t)(colon - text));
    struct in_addr ip = {htonl(INADDR_LOOPBACK)};
    uint32_t port;
    if (!colon || (strcmp(host, "localhost") != 0 && inet_pton(AF_INET, host, &ip) != 1) ||
        !read_number(colon + 1, key->low, key->high, &port))
        return error_set(error,
                         "'%s' is not an IPv4 address and a port, such as 127.0.0.1:9000, or "
                         "0.0.0.0:9000 for every interface",
                         text);
    *(lludp_address *)field = (lludp_address){ntohl(ip.s_addr), (uint16_t)port};
    return true;
}

static bool parse_host(const struct key *key, const char *text, void *field, struct error *error)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '-')
        length++;
    if (length == 0 || text[length] || !text_copy(field, key->high, text))
        return error_set(error, "'%s' is not a host name or IPv4 address; give no scheme or port",
                         text);
    return true;
}

static bool parse_label(const struct key *key, const char *text, void *field, struct error *error)
{
    return (*text && text_is_printable(text) && text_copy(field, key->high, text)) ||
           error_set(error, "it must be 1 to %u bytes of printable UTF-8", key->high - 1);
}

static bool parse_url(const struct key *key, const char *text, void *field, struct error *error)
{
    return db_check_postgres_url(text, error) &&
           (text_copy(field, key->high, text) || error_set(error, "the URL is too long"));
}

static bool parse_switch(const struct key *key, const char *text, void *field, struct error *error)
{
    (void)key;
    bool is_on = strcasecmp(text, "true") == 0;
    if (!is_on && strcasecmp(text, "false") != 0)
        return error_set(error, "'%s' is neither true nor false", text);
    *(bool *)field = is_on;
    return true;
}

static bool parse_level(const struct key *key, const char *text, void *field, struct error *error)
{
    (void)key;
    static const char *const NAMES[] = {[LOG_LEVEL_DEBUG] = "debug",
                                        [LOG_LEVEL_INFO] = "info",
                                        [LOG_LEVEL_WARNING] = "warning",
                                        [LOG_LEVEL_ERROR] = "error"};
    for (enum log_level level = LOG_LEVEL_DEBUG; level <= LOG_LEVEL_ERROR; level++) {
        if (strcasecmp(text, NAMES[level]) == 0) {
            *(enum log_level *)field = level;
            return true;
        }
    }
    return error_set(error, "'%s' is not debug, info, warning or error", text);
}

#define FIELD(name) .offset = offsetof(struct serve_options, name)
#define SECONDS(name) parse_number, FIELD(frontend.name), 1, MAX_TIMEOUT_S, MS_PER_S
#define AMOUNT(name) parse_number, FIELD(economy.name), 0, ECONOMY_MAX_AMOUNT, 1
#define KBIT_PER_S(name)                                                                           \
    parse_number, FIELD(frontend.name), MIN_KBIT_PER_S, MAX_KBIT_PER_S, BYTES_PER_KBIT

static const struct key KEYS[] = {
    {"listen", parse_address, FIELD(listen), .low = 1, .high = UINT16_MAX},
    {"public_host", parse_host, FIELD(public_host), .high = SERVE_HOST_SIZE},
    {"max_agents", parse_number, FIELD(max_agents), 1, SETTINGS_MAX_AGENT_LIMIT, 1},
    {"database", parse_url, FIELD(database_url), .high = SERVE_URL_SIZE},
    {"log_level", parse_level, FIELD(log_level)},
    {"starting_balance", AMOUNT(starting_balance)},
    {"upload_fee", AMOUNT(upload_fee)},
    {"group_fee", AMOUNT(group_fee)},
    {"currency_symbol", parse_label, FIELD(economy.symbol), .high = ECONOMY_SYMBOL_SIZE},
    {"cull_by_distance", parse_switch, FIELD(frontend.cull_by_distance)},
    {"admission_timeout_s", SECONDS(admission_timeout_ms)},
    {"silence_timeout_s", SECONDS(silence_timeout_ms)},
    {"paused_timeout_s", SECONDS(paused_timeout_ms)},
    {"client_limit_kbit_per_s", KBIT_PER_S(client_limit_bytes_per_s)},
    {"region_limit_kbit_per_s", KBIT_PER_S(region_limit_bytes_per_s)},
};

struct serve_options serve_options_defaults(void)
{
    return (struct serve_options){.listen = {INADDR_LOOPBACK, DEFAULT_PORT},
                                  .log_level = LOG_LEVEL_INFO,
                                  .economy = economy_defaults()};
}

bool serve_options_set(struct serve_options *options, const char *key, const char *value,
                       struct error *error)
{
    for (size_t i = 0; i < sizeof KEYS / sizeof KEYS[0]; i++) {
        if (strcmp(key, KEYS[i].name) == 0)
            return KEYS[i].parse(&KEYS[i], value, (char *)options + KEYS[i].offset, error);
    }
    return error_set(error, "no such key; docs/running.md lists them");
}

struct reading {
    FILE *file;
    struct serve_options *options;
    struct error *error;
    int line;
    bool failed; /* on that line */
};

/* Stops at our first error, and drops indentation, which inih would take to continue a value. */
static char *next_line(char *line, int size, void *context)
{
    struct reading *reading = context;
    if (reading->failed || !fgets(line, size, reading->file))
        return NULL;
    reading->line++;
    if (!strchr(line, '\n') && !feof(reading->file)) {
        error_set(reading->error, "it is not text of at most %d bytes", size - 2);
        reading->failed = true;
        return NULL;
    }
    /* A file with such line ends is one line to inih, and perhaps all comment. */
    const char *carriage_return = strchr(line, '\r');
    if (carriage_return && carriage_return[strspn(carriage_return, "\r\n")]) {
        error_set(reading->error, "its lines end in CR alone; save it with LF or CRLF");
        reading->failed = true;
        return NULL;
    }
    const char *start = line + strspn(line, " \t");
    return memmove(line, start, strlen(start) + 1);
}

static int take_key(void *context, const char *section, const char *key, const char *value)
{
    struct reading *reading = context;
    if (*section)
        reading->failed = !error_set(reading->error, "keys go in no section; remove [%s]", section);
    else
        reading->failed = !serve_options_set(reading->options, key, value, reading->error);
    if (reading->failed)
        error_prefix(reading->error, "%s", key);
    return 1;
}

bool serve_options_read(struct serve_options *options, const char *path, struct error *error)
{
    struct reading reading = {.file = fopen(path, "re"), .options = options, .error = error};
    int malformed_line =
        reading.file ? ini_parse_stream(next_line, &reading, take_key, &reading) : 0;
    bool is_read = reading.file && !ferror(reading.file) && malformed_line >= 0;
    int number = errno;
    if (reading.file)
        fclose(reading.file);
    if (!is_read)
        return error_set(error, "cannot read %s: %s; check --config", path, strerror(number));
    if (malformed_line > 0)
        return error_set(error, "%s line %d: expected 'key = value'", path, malformed_line);
    return !reading.failed || error_prefix(error, "%s line %d", path, reading.line);
}
