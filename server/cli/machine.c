#include "cli/machine.h"

#include <errno.h>
#include <glob.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"

enum { LINE_SIZE = 256, HEX = 16 };

/* The columns of /proc/net/tcp and its like. */
enum { COLUMN_LOCAL = 1, COLUMN_STATE = 3, COLUMN_INODE = 9, COLUMN_COUNT };

/* The first line that starts with `prefix`, without its ending. */
static bool read_line(const char *path, const char *prefix, char line[LINE_SIZE])
{
    FILE *file = fopen(path, "re");
    bool is_found = false;
    while (file && !is_found && fgets(line, LINE_SIZE, file))
        is_found = strncmp(line, prefix, strlen(prefix)) == 0;
    if (file)
        fclose(file);
    line[is_found ? strcspn(line, "\n") : 0] = '\0';
    return is_found;
}

static void list_addresses(struct machine *machine)
{
    struct ifaddrs *first;
    if (getifaddrs(&first) != 0)
        return;
    for (const struct ifaddrs *each = first; each; each = each->ifa_next) {
        struct sockaddr_in address;
        if (!each->ifa_addr || each->ifa_addr->sa_family != AF_INET || !(each->ifa_flags & IFF_UP))
            continue;
        memcpy(&address, each->ifa_addr, sizeof address);
        const uint32_t ip = ntohl(address.sin_addr.s_addr);
        if (!address_is_loopback(ip) && machine->address_count < MACHINE_MAX_ADDRESSES)
            machine->addresses[machine->address_count++] = ip;
    }
    freeifaddrs(first);
}

struct machine machine_survey(void)
{
    char line[LINE_SIZE];
    struct machine machine = {.is_container = access("/.dockerenv", F_OK) == 0 ||
                                              access("/run/.containerenv", F_OK) == 0};
    list_addresses(&machine);
    if (read_line("/etc/ufw/ufw.conf", "ENABLED=yes", line))
        machine.firewall = FIREWALL_UFW;
    else if (access("/run/firewalld", F_OK) == 0)
        machine.firewall = FIREWALL_FIREWALLD;
    if (read_line("/proc/sys/net/core/rmem_max", "", line))
        machine.max_receive_buffer_bytes = strtoull(line, NULL, 10);
    return machine;
}

/* Gives the name by which a process's descriptor links to that socket. */
static bool find_socket(const char *table, uint16_t port, int type, char link[LINE_SIZE],
                        uint32_t *ip)
{
    FILE *file = fopen(table, "re");
    bool is_found = false;
    for (char line[LINE_SIZE]; file && !is_found && fgets(line, sizeof line, file);) {
        char *columns[COLUMN_COUNT] = {0}, *rest = line;
        for (size_t i = 0; i < COLUMN_COUNT; i++)
            columns[i] = strtok_r(NULL, " ", &rest);
        const char *colon = columns[COLUMN_INODE] ? strchr(columns[COLUMN_LOCAL], ':') : NULL;
        is_found = colon && strtoul(colon + 1, NULL, HEX) == port &&
                   (type == SOCK_DGRAM || strtoul(columns[COLUMN_STATE], NULL, HEX) == TCP_LISTEN);
        if (is_found) {
            snprintf(link, LINE_SIZE, "socket:[%s]", columns[COLUMN_INODE]);
            *ip = ntohl((uint32_t)strtoul(columns[COLUMN_LOCAL], NULL, HEX));
        }
    }
    if (file)
        fclose(file);
    return is_found;
}

static int find_process(const char *link)
{
    glob_t descriptors;
    int process_id = 0;
    if (glob("/proc/[0-9]*/fd/*", GLOB_NOSORT, NULL, &descriptors) != 0)
        return 0;
    for (size_t i = 0; !process_id && i < descriptors.gl_pathc; i++) {
        char target[LINE_SIZE] = "";
        if (readlink(descriptors.gl_pathv[i], target, sizeof target - 1) > 0 &&
            strcmp(target, link) == 0)
            process_id = (int)strtol(descriptors.gl_pathv[i] + strlen("/proc/"), NULL, 10);
    }
    globfree(&descriptors);
    return process_id;
}

struct port_holder machine_find_holder(uint16_t port, int type)
{
    const bool is_tcp = type == SOCK_STREAM;
    struct port_holder holder = {0};
    char link[LINE_SIZE], path[LINE_SIZE], name[LINE_SIZE];
    if (find_socket(is_tcp ? "/proc/net/tcp" : "/proc/net/udp", port, type, link, &holder.ip) ||
        find_socket(is_tcp ? "/proc/net/tcp6" : "/proc/net/udp6", port, type, link, &holder.ip))
        holder.process_id = find_process(link);
    snprintf(path, sizeof path, "/proc/%d/comm", holder.process_id);
    read_line(path, "", name);
    text_escape(holder.program, sizeof holder.program, name);
    return holder;
}
