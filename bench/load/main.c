/* skerry-load: plays many viewers against a server on this machine, and prints what they observe
 * and what it cost that server, one "name value" to a line. */
#include "load/workloads.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

static const struct workload {
    const char *name;
    void (*run)(const struct options *options);
} workloads[] = {
    {"join", run_join},   {"logins", run_logins}, {"crowd", run_crowd},
    {"flood", run_flood}, {"soak", run_soak},     {"teleports", run_teleports},
};

/* Each viewer has a UDP socket and an HTTP connection. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int count, char **arguments)
{
    struct options options = options_parse(count, arguments);
    allow_all_descriptors();
    srand48(1);
    for (size_t i = 0; i < sizeof workloads / sizeof workloads[0]; i++) {
        if (strcmp(options.workload, workloads[i].name) == 0) {
            workloads[i].run(&options);
            return EXIT_SUCCESS;
        }
    }
    options_refuse("the workload");
}
