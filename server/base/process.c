/* Reads /proc. */
#include "base/process.h"

#include <dirent.h>
#include <limits.h>
#include <lludp/types.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { NS_PER_S = 1000 * 1000 * 1000, STATM_SIZE = 160 };

static uint64_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    if (!folder)
        return 0;
    uint64_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));)
        count += entry->d_name[0] != '.';
    closedir(folder);
    return count;
}

static void read_memory(struct process_figures *figures)
{
    FILE *file = fopen("/proc/self/statm", "re");
    if (!file)
        return;
    char line[STATM_SIZE], *rest;
    if (fgets(line, sizeof line, file)) {
        const uint64_t page_bytes = (uint64_t)sysconf(_SC_PAGESIZE);
        figures->virtual_bytes = strtoull(line, &rest, 10) * page_bytes;
        figures->resident_bytes = strtoull(rest, NULL, 10) * page_bytes;
    }
    fclose(file);
}

struct process_figures process_figures(void)
{
    struct process_figures figures = {.descriptors = count_entries("/proc/self/fd"),
                                      .threads = count_entries("/proc/self/task")};
    figures.descriptors -= figures.descriptors > 0; /* the one by which they were counted */
    read_memory(&figures);
    struct timespec used;
    if (clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used) == 0)
        figures.processor_ns = (uint64_t)used.tv_sec * NS_PER_S + (uint64_t)used.tv_nsec;
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        figures.max_descriptors = limit.rlim_cur;
    return figures;
}

struct process_text process_describe(const char *program)
{
    char machine[HOST_NAME_MAX + 1] = "";
    gethostname(machine, sizeof machine - 1);
    struct process_text name;
    snprintf(name.text, sizeof name.text, "%s (process %d on %s)", program, getpid(), machine);
    return name;
}

/* Containers share a boot, but not their process numbers. */
struct process_text process_machine(void)
{
    struct process_text machine = {""};
    char boot_id[sizeof(lludp_uuid_text)];
    struct stat numbers;
    FILE *file = fopen("/proc/sys/kernel/random/boot_id", "re");
    if (file && fgets(boot_id, sizeof boot_id, file) && stat("/proc/self/ns/pid", &numbers) == 0)
        snprintf(machine.text, sizeof machine.text, "%s/%ju", boot_id, (uintmax_t)numbers.st_ino);
    if (file)
        fclose(file);
    return machine;
}
