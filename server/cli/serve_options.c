/* One table gives every key of the configuration file, and how its value is read. */
#include "cli/serve_options.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <lludp/region.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "db/db.h"
#include "region/journeys.h"
#include "world/settings.h"

enum {
    DEFAULT_PORT = 9000,
    DEFAULT_HTTPS_PORT = 9443,
    DEFAULT_MAX_REGIONS = 1000,
    MAX_LEASE_S = 60 * 60,
    MIN_TOKEN_LENGTH = 16,
    ADDRESS_BITS = 32,
    MS_PER_S = 1000,
    MAX_TIMEOUT_S = 24 * 60 * 60,
    DEFAULT_SESSION_S = 12 * 60 * 60,
    MAX_SESSION_S = 366 * 24 * 60 * 60,
    DEFAULT_ARCHIVE_MB = 4000,
    MAX_ARCHIVE_MB = 1000 * 1000,
    BYTES_PER_KBIT = 125,
    MIN_KBIT_PER_S = 50,
    MAX_KBIT_PER_S = 10 * 1000 * 1000,
};

struct key {
    const char *name;
    bool (*parse)(const struct key *key, const char *text, void *field, struct error *error);
    size_t offset;
    uint32_t low, high, scale; /* of a number */
    size_t clearable_size;     /* of the field, if an empty value means none */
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

static size_t host_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '.' || text[length] == '-')
        length++;
    return length;
}

static bool parse_host(const struct key *key, const char *text, void *field, struct error *error)
{
    const size_t length = host_length(text);
    if (length == 0 || text[length] || !text_copy(field, key->high, text))
        return error_set(error, "'%s' is not a host name or IPv4 address; give no scheme or port",
                         text);
    return true;
}

/* It is kept in lower case, with no final slash. It is not quoted back: it might hold a password.
 */
static bool parse_origin(const struct key *key, const char *text, void *field, struct error *error)
{
    char *url = field;
    const bool fits = text_fold(url, key->high, text);
    const size_t size = strlen(url);
    if (size > 0 && url[size - 1] == '/')
        url[size - 1] = '\0';
    const bool has_scheme = strstr(url, "http://") == url || strstr(url, "https://") == url;
    const char *host = has_scheme ? strchr(url, '/') + 2 : "";
    const char *rest = host + host_length(host);
    uint32_t port;
    return (fits && rest > host &&
            (!*rest || (*rest == ':' && read_number(rest + 1, 1, UINT16_MAX, &port)))) ||
           error_set(error, "it must be http:// or https://, a host and perhaps a port, with no "
                            "path: https://grid.example.org");
}

static bool read_network(const char *text, size_t length, struct network *network)
{
    char entry[sizeof "255.255.255.255/32"] = "";
    if (length < sizeof entry)
        memcpy(entry, text, length);
    char *slash = strchr(entry, '/');
    if (slash)
        *slash = '\0';
    struct in_addr ip = {htonl(INADDR_LOOPBACK)};
    uint32_t bits = ADDRESS_BITS;
    const bool is_read = (strcmp(entry, "localhost") == 0 || inet_pton(AF_INET, entry, &ip) == 1) &&
                         (!slash || read_number(slash + 1, 1, ADDRESS_BITS, &bits));
    *network = (struct network){ntohl(ip.s_addr), bits};
    return is_read;
}

static bool parse_networks(const struct key *key, const char *text, void *field,
                           struct error *error)
{
    (void)key;
    static const char SEPARATORS[] = ", \t";
    struct network_list *list = field;
    *list = (struct network_list){0};
    for (size_t length; *(text += strspn(text, SEPARATORS)); text += length) {
        length = strcspn(text, SEPARATORS);
        if (list->count == NETWORK_LIST_CAPACITY)
            return error_set(error, "it may list at most %d", NETWORK_LIST_CAPACITY);
        if (!read_network(text, length, &list->networks[list->count++]))
            return error_set(error,
                             "'%.*s' is not an IPv4 address, or a network such as 10.0.0.0/8",
                             (int)length, text);
    }
    return true;
}

static bool parse_path(const struct key *key, const char *text, void *field, struct error *error)
{
    if (strstr(text, "://"))
        return error_set(error, "it must be a path, not a URL");
    return (size_t)snprintf(field, key->high, "%s", text) < key->high ||
           error_set(error, "the path is too long");
}

static bool parse_token(const struct key *key, const char *text, void *field, struct error *error)
{
    size_t length = 0;
    while (isgraph((unsigned char)text[length]))
        length++;
    return (!text[length] && length >= MIN_TOKEN_LENGTH && text_copy(field, key->high, text)) ||
           error_set(error,
                     "it must be %d to %u ASCII characters with no space; openssl rand -hex 16 "
                     "makes one",
                     MIN_TOKEN_LENGTH, key->high - 1);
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
    for (enum log_level level = LOG_LEVEL_DEBUG; level <= LOG_LEVEL_ERROR; level++) {
        if (strcasecmp(text, log_level_name(level)) == 0) {
            *(enum log_level *)field = level;
            return true;
        }
    }
    return error_set(error, "'%s' is not debug, info, warning or error", text);
}

static bool parse_format(const struct key *key, const char *text, void *field, struct error *error)
{
    (void)key;
    const bool is_json = strcasecmp(text, "json") == 0;
    if (!is_json && strcasecmp(text, "text") != 0)
        return error_set(error, "'%s' is neither text nor json", text);
    *(enum log_format *)field = is_json ? LOG_FORMAT_JSON : LOG_FORMAT_TEXT;
    return true;
}

static bool parse_sign_up(const struct key *key, const char *text, void *field, struct error *error)
{
    (void)key;
    for (enum sign_up sign_up = 0; sign_up < SIGN_UP_COUNT; sign_up++) {
        if (strcasecmp(text, sign_up_name(sign_up)) == 0) {
            *(enum sign_up *)field = sign_up;
            return true;
        }
    }
    return error_set(error, "'%s' is not off, invitation or open", text);
}

#define SIZE_OF(name) sizeof((struct serve_options *)NULL)->name
#define FIELD(name) .offset = offsetof(struct serve_options, name)
#define TEXT(name) FIELD(name), .high = SIZE_OF(name)
#define OR_NONE(name) .clearable_size = SIZE_OF(name)
#define OPTIONAL_TEXT(name) TEXT(name), OR_NONE(name)
#define SECONDS(name) parse_number, FIELD(frontend.name), 1, MAX_TIMEOUT_S, MS_PER_S
#define AMOUNT(name) parse_number, FIELD(economy.name), 0, ECONOMY_MAX_AMOUNT, 1
#define KBIT_PER_S(name)                                                                           \
    parse_number, FIELD(frontend.name), MIN_KBIT_PER_S, MAX_KBIT_PER_S, BYTES_PER_KBIT

static const struct key KEYS[] = {
    {"listen", parse_address, FIELD(listen), .low = 1, .high = UINT16_MAX},
    {"public_host", parse_host, OPTIONAL_TEXT(public_host)},
    {"public_url", parse_origin, OPTIONAL_TEXT(public_url)},
    {"trusted_proxies", parse_networks, FIELD(trusted_proxies)},
    {"tls_certificate", parse_path, OPTIONAL_TEXT(tls_certificate)},
    {"tls_key", parse_path, OPTIONAL_TEXT(tls_key)},
    {"https_port", parse_number, FIELD(https_port), 1, UINT16_MAX, 1},
    {"require_https", parse_switch, FIELD(require_https)},
    {"grid_name", parse_label, TEXT(grid_name)},
    {"welcome_message", parse_label, OPTIONAL_TEXT(welcome_message)},
    {"max_agents", parse_number, FIELD(max_agents), 1, SETTINGS_MAX_AGENT_LIMIT, 1,
     OR_NONE(max_agents)},
    {"regions", parse_label, OPTIONAL_TEXT(regions)},
    {"stand_in", parse_switch, FIELD(stand_in)},
    {"max_regions", parse_number, FIELD(max_regions), 0, UINT16_MAX, 1},
    {"last_udp_port", parse_number, FIELD(last_udp_port), 1, UINT16_MAX, 1, OR_NONE(last_udp_port)},
    {"lease_s", parse_number, FIELD(lease_ms), 1, MAX_LEASE_S, MS_PER_S},
    {"data", parse_path, OPTIONAL_TEXT(data_folder)},
    {"database", parse_url, OPTIONAL_TEXT(database_url)},
    {"log_level", parse_level, FIELD(log_level)},
    {"log_format", parse_format, FIELD(log_format)},
    {"metrics_token", parse_token, OPTIONAL_TEXT(metrics_token)},
    {"sign_up", parse_sign_up, FIELD(web.sign_up)},
    {"admin_session_s", parse_number, FIELD(web.session_timeout_s), 1, MAX_SESSION_S, 1},
    {"archive_limit_mb", parse_number, FIELD(web.archive_limit_mb), 1, MAX_ARCHIVE_MB, 1},
    {"starting_balance", AMOUNT(starting_balance)},
    {"upload_fee", AMOUNT(upload_fee)},
    {"group_fee", AMOUNT(group_fee)},
    {"currency_symbol", parse_label, TEXT(economy.symbol)},
    {"cull_by_distance", parse_switch, FIELD(frontend.cull_by_distance)},
    {"admission_timeout_s", SECONDS(admission_timeout_ms)},
    {"silence_timeout_s", SECONDS(silence_timeout_ms)},
    {"paused_timeout_s", SECONDS(paused_timeout_ms)},
    {"handover_timeout_s", SECONDS(handover_timeout_ms)},
    {"client_limit_kbit_per_s", KBIT_PER_S(client_limit_bytes_per_s)},
    {"region_limit_kbit_per_s", KBIT_PER_S(region_limit_bytes_per_s),
     OR_NONE(frontend.region_limit_bytes_per_s)},
};

struct serve_options serve_options_defaults(void)
{
    const lludp_region_config library = lludp_region_defaults();
    return (struct serve_options){
        .listen = {INADDR_LOOPBACK, DEFAULT_PORT},
        .https_port = DEFAULT_HTTPS_PORT,
        .grid_name = "Skerry",
        .stand_in = true,
        .max_regions = DEFAULT_MAX_REGIONS,
        .lease_ms = SERVERS_DEFAULT_LEASE_MS,
        .log_level = LOG_LEVEL_INFO,
        .web = {SIGN_UP_OFF, DEFAULT_SESSION_S, DEFAULT_ARCHIVE_MB},
        .economy = economy_defaults(),
        .frontend = {.admission_timeout_ms = library.admission_timeout_ms,
                     .silence_timeout_ms = library.silence_timeout_ms,
                     .paused_timeout_ms = library.paused_timeout_ms,
                     .handover_timeout_ms = JOURNEY_DEFAULT_TIMEOUT_MS,
                     .client_limit_bytes_per_s = library.client_limit_bytes_per_s},
    };
}

const char *serve_options_key(size_t index)
{
    return index < sizeof KEYS / sizeof KEYS[0] ? KEYS[index].name : NULL;
}

static const struct key *find_key(const char *name)
{
    for (size_t i = 0; serve_options_key(i); i++) {
        if (strcmp(name, KEYS[i].name) == 0)
            return &KEYS[i];
    }
    return NULL;
}

bool serve_options_is_path(const char *name)
{
    const struct key *key = find_key(name);
    return key && key->parse == parse_path;
}

bool serve_options_set(struct serve_options *options, const char *name, const char *value,
                       struct error *error)
{
    const struct key *key = find_key(name);
    if (!key)
        return error_set(error, "no such key; docs/configuration.md lists them");
    void *field = (char *)options + key->offset;
    if (*value || !key->clearable_size)
        return key->parse(key, value, field, error);
    memset(field, 0, key->clearable_size);
    return true;
}

bool serve_options_complete(struct serve_options *options, struct error *error)
{
    if (options->last_udp_port && options->last_udp_port < options->listen.port)
        return error_set(error, "last_udp_port is below %u, where the UDP ports begin; raise it",
                         options->listen.port);
    const bool has_certificate = options->tls_certificate[0];
    if (has_certificate != (options->tls_key[0] != '\0'))
        return error_set(error, "tls_certificate and tls_key go together; set both or neither");
    if (has_certificate && options->https_port == options->listen.port)
        return error_set(error, "port %u cannot serve both HTTP and HTTPS; set another https_port",
                         options->listen.port);
    if (options->public_url[0] && !options->public_host[0]) {
        const char *host = strchr(options->public_url, '/') + 2;
        snprintf(options->public_host, sizeof options->public_host, "%.*s", (int)host_length(host),
                 host);
    }
    const bool is_secure = options->public_url[0]
                               ? strstr(options->public_url, "https://") == options->public_url
                               : has_certificate && options->public_host[0];
    if (options->require_https && !is_secure)
        return error_set(error, "require_https needs an address to send people to; set an https:// "
                                "public_url, or tls_certificate, tls_key and public_host");
    if (options->require_https && !has_certificate && options->trusted_proxies.count == 0)
        return error_set(error, "require_https would refuse everyone; list the proxy that speaks "
                                "HTTPS in trusted_proxies");
    return true;
}
