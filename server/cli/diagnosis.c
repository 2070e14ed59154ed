#include "cli/diagnosis.h"

#include <netinet/in.h>
#include <stdarg.h>
#include <string.h>

enum { PORTS_TEXT_SIZE = 64, HOST_TEXT_SIZE = 300, WANTED_RECEIVE_BUFFER_BYTES = 4 << 20 };

static const struct network_list CARRIERS_NETWORK = {1, {{0x64400000, 10}}};

void diagnosis_add(struct diagnosis *diagnosis, enum verdict verdict, const char *format, ...)
{
    static const char *const LABELS[] = {
        [VERDICT_FINE] = "ok", [VERDICT_NOTE] = "note", [VERDICT_PROBLEM] = "PROBLEM"};
    va_list arguments;
    va_start(arguments, format);
    fprintf(diagnosis->out, "%-9s", LABELS[verdict]);
    vfprintf(diagnosis->out, format, arguments);
    fputc('\n', diagnosis->out);
    va_end(arguments);
    diagnosis->problem_count += verdict == VERDICT_PROBLEM;
}

struct ports_text {
    char text[PORTS_TEXT_SIZE];
};

/* As in "TCP 9000 and UDP 9000 to 9003". */
static struct ports_text describe_ports(const struct exposure *exposure)
{
    char tcp[sizeof "TCP 65535, TCP 65535 and "] = "", rest[sizeof " to 65535"] = "";
    if (exposure->https_port && !exposure->is_behind_proxy)
        snprintf(tcp, sizeof tcp, "TCP %u, TCP %u and ", exposure->listen.port,
                 exposure->https_port);
    else if (!exposure->is_behind_proxy)
        snprintf(tcp, sizeof tcp, "TCP %u and ", exposure->listen.port);
    if (exposure->last_udp_port > exposure->listen.port)
        snprintf(rest, sizeof rest, " to %u", exposure->last_udp_port);
    struct ports_text ports;
    snprintf(ports.text, sizeof ports.text, "%sUDP %u%s", tcp, exposure->listen.port, rest);
    return ports;
}

static bool has_address(const struct machine *machine, uint32_t ip)
{
    for (size_t i = 0; i < machine->address_count; i++) {
        if (machine->addresses[i] == ip)
            return true;
    }
    return false;
}

/* A public one if there is one. */
static uint32_t best_address(const struct machine *machine, const struct exposure *exposure)
{
    if (exposure->listen.ip != INADDR_ANY)
        return exposure->listen.ip;
    for (size_t i = 0; i < machine->address_count; i++) {
        if (!address_is_private(machine->addresses[i]))
            return machine->addresses[i];
    }
    return machine->addresses[0];
}

static void judge_loopback(struct diagnosis *diagnosis, const struct exposure *exposure)
{
    if (exposure->public_host[0] && !address_is_loopback(exposure->public_ip))
        diagnosis_add(diagnosis, VERDICT_PROBLEM,
                      "Viewers are sent to %s, but the server listens only on loopback, and no "
                      "web proxy passes UDP on. Pass --listen 0.0.0.0:%u.",
                      exposure->public_host, exposure->listen.port);
    else
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "Only viewers on this machine can connect. For others, pass --listen "
                      "0.0.0.0:%u.",
                      exposure->listen.port);
}

static void judge_without_public_host(struct diagnosis *diagnosis, uint32_t own_ip,
                                      const struct exposure *exposure)
{
    const struct address_text own = address_format((lludp_address){own_ip, exposure->listen.port});
    if (address_is_private(own_ip))
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "Viewers on the local network can use http://%s/. Those beyond it would log "
                      "in and then hang, until --public-host gives the name or address that they "
                      "reach this machine by.",
                      own.text);
    else
        diagnosis_add(diagnosis, VERDICT_FINE,
                      "This machine has a public address: viewers can use http://%s/.", own.text);
}

static void judge_public_host(struct diagnosis *diagnosis, const struct machine *machine,
                              uint32_t own_ip, const struct exposure *exposure)
{
    const struct address_text ip = address_format_ip(exposure->public_ip);
    char name[HOST_TEXT_SIZE];
    if (strcmp(exposure->public_host, ip.text) == 0)
        snprintf(name, sizeof name, "%s", ip.text);
    else
        snprintf(name, sizeof name, "%s (here %s)", exposure->public_host, ip.text);
    const bool is_own = has_address(machine, exposure->public_ip);
    if (address_is_loopback(exposure->public_ip))
        diagnosis_add(diagnosis, VERDICT_PROBLEM,
                      "%s is loopback, so viewers would be sent to their own machines. Remove it "
                      "from /etc/hosts, or pass the public address as --public-host.",
                      name);
    else if (is_own && exposure->listen.ip != INADDR_ANY && own_ip != exposure->public_ip)
        diagnosis_add(diagnosis, VERDICT_PROBLEM,
                      "%s is this machine's, but the server listens only on %s. Pass --listen "
                      "0.0.0.0:%u.",
                      name, address_format_ip(own_ip).text, exposure->listen.port);
    else if (address_is_private(exposure->public_ip))
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "%s is a private address. Viewers are given that address, so "
                      "only those on that network can arrive.",
                      name);
    else if (is_own)
        diagnosis_add(diagnosis, VERDICT_FINE, "%s is this machine's own address.", name);
    else
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "%s is not an address of this machine. The router there must "
                      "forward %s to %s, with the same numbers.",
                      name, describe_ports(exposure).text, address_format_ip(own_ip).text);
}

static void judge_surroundings(struct diagnosis *diagnosis, const struct machine *machine,
                               uint32_t own_ip, const struct exposure *exposure)
{
    static const char *const FIREWALLS[] = {[FIREWALL_UNKNOWN] = "Any firewall",
                                            [FIREWALL_UFW] = "ufw is enabled here. It",
                                            [FIREWALL_FIREWALLD] = "firewalld runs here. It"};
    const struct ports_text ports = describe_ports(exposure);
    diagnosis_add(diagnosis, VERDICT_NOTE, "%s must let in %s.", FIREWALLS[machine->firewall],
                  ports.text);
    if (machine->is_container)
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "This is a container. Publish %s under the same numbers outside it.",
                      ports.text);
    if (network_list_contains(&CARRIERS_NETWORK, own_ip))
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "%s belongs to a provider's shared network or to an overlay network, where "
                      "ports can seldom be forwarded from the internet.",
                      address_format_ip(own_ip).text);
    if (machine->max_receive_buffer_bytes > 0 &&
        machine->max_receive_buffer_bytes < WANTED_RECEIVE_BUFFER_BYTES)
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "In a crowd, datagrams may overflow the socket's buffer. As root, run "
                      "sysctl -w net.core.rmem_max=%d.",
                      WANTED_RECEIVE_BUFFER_BYTES);
}

void diagnosis_of_reach(struct diagnosis *diagnosis, const struct machine *machine,
                        const struct exposure *exposure)
{
    if (address_is_loopback(exposure->listen.ip)) {
        judge_loopback(diagnosis, exposure);
        return;
    }
    if (machine->address_count == 0) {
        diagnosis_add(diagnosis, VERDICT_PROBLEM,
                      "This machine has no IPv4 address but loopback, and viewers use only IPv4.");
        return;
    }
    const uint32_t own_ip = best_address(machine, exposure);
    if (exposure->public_host[0])
        judge_public_host(diagnosis, machine, own_ip, exposure);
    else
        judge_without_public_host(diagnosis, own_ip, exposure);
    judge_surroundings(diagnosis, machine, own_ip, exposure);
}
