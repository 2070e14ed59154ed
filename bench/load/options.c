#include "load/options.h"

#include "load/loopback.h"

#include <getopt.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum kind { TEXT, NUMBER, FLAG };

#define FIELD(name) offsetof(struct options, name)
static const struct setting {
    const char *name;
    enum kind kind;
    size_t offset;
    const char *initial;
    double min, max;
    const char *help;
} settings[] = {
    {"url", TEXT, FIELD(url), "http://127.0.0.1:9000/", 0, 0, "the login address, on loopback"},
    {"pid", NUMBER, FIELD(pid), "0", 1, 1 << 22, "the server's process"},
    {"account", TEXT, FIELD(account), "Load Client", 0, 0, "names are this plus 0, 1, 2..."},
    {"password", TEXT, FIELD(password), "bench-password", 0, 0, "of every account"},
    {"region", TEXT, FIELD(region), "Welcome", 0, 0, "where to start"},
    {"clients", NUMBER, FIELD(clients), "1", 1, 4000, "how many"},
    {"at-once", NUMBER, FIELD(at_once), "4", 1, 4000, "logins under way, except in a rush"},
    {"prims", NUMBER, FIELD(prims), "0", 0, 1e6, "how many the region holds"},
    {"throttle", NUMBER, FIELD(throttle_kbit), "1500", 50, 1e5, "kbit/s for each client"},
    {"loss", NUMBER, FIELD(loss_percent), "0", 0, 50, "percent of datagrams, each way"},
    {"round-trip", NUMBER, FIELD(round_trip_ms), "0", 0, 2000, "ms of added delay"},
    {"seconds", NUMBER, FIELD(seconds), "20", 1, 86400, "crowd, flood, soak, teleports: how long"},
    {"rest", NUMBER, FIELD(rest_seconds), "0", 0, 600,
     "seconds from the last login, and from the last logout, until memory is read"},
    {"timeout", NUMBER, FIELD(timeout_seconds), "120", 1, 3600, "seconds to wait for progress"},
    {"flood-rate", NUMBER, FIELD(flood_rate), "20000", 1, 1e5, "flood: datagrams a second"},
    {"warm", FLAG, FIELD(warm), NULL, 0, 0, "join: one more client fills the cache first"},
    {"bystander", FLAG, FIELD(bystander), NULL, 0, 0, "join: one more client measures stalls"},
    {"obstacles", FLAG, FIELD(obstacles), NULL, 0, 0, "crowd: prims may stop or deflect a walker"},
    {"no-gro", FLAG, FIELD(no_gro), NULL, 0, 0,
     "make the kernel cut up segmented runs, which on loopback the server pays for"},
};
enum { SETTING_COUNT = sizeof settings / sizeof settings[0] };

void options_refuse(const char *what)
{
    fprintf(stderr,
            "skerry-load: missing or unusable: %s\n\n"
            "usage: skerry-load WORKLOAD --pid N [OPTION]...\n"
            "  join     clients log in, then enter together and receive the scene\n"
            "  crowd    clients walk and chat in a plaza\n"
            "  logins   clients log in all at once, while one more measures stalls\n"
            "  flood    clients chat, while one more floods the server\n"
            "  soak     clients come and go, build and teleport; bench/soak.py makes its regions\n"
            "  teleports  clients go between Welcome and Far without a pause\n\n",
            what);
    for (const struct setting *setting = settings; setting < settings + SETTING_COUNT; setting++)
        fprintf(stderr, "  --%-11s %s [%s]\n", setting->name, setting->help,
                setting->initial ? setting->initial : "off");
    exit(2);
}

/* Returns whether the text is usable. */
static bool store(struct options *options, const struct setting *setting, const char *text)
{
    void *field = (char *)options + setting->offset;
    if (setting->kind == NUMBER) {
        char *end;
        double value = *(double *)field = strtod(text, &end);
        return end != text && !*end && value >= setting->min && value <= setting->max;
    }
    if (setting->kind == TEXT)
        *(const char **)field = text;
    else
        *(bool *)field = true;
    return true;
}

struct options options_parse(int count, char **arguments)
{
    struct options options = {0};
    struct option names[SETTING_COUNT + 1] = {{0}};
    for (int i = 0; i < SETTING_COUNT; i++) {
        names[i] = (struct option){settings[i].name, settings[i].kind != FLAG, NULL, i};
        if (settings[i].initial)
            store(&options, &settings[i], settings[i].initial);
    }
    for (int found; (found = getopt_long(count, arguments, "", names, NULL)) != -1;) {
        if (found >= SETTING_COUNT)
            options_refuse("an option");
        if (!store(&options, &settings[found], optarg))
            options_refuse(settings[found].name);
    }
    if (optind != count - 1)
        options_refuse("the workload");
    if (options.pid == 0)
        options_refuse("pid");
    if (!loopback_allows_url(options.url))
        options_refuse("url, which must be on loopback");
    options.workload = arguments[optind];
    return options;
}
