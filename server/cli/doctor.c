/* skerry doctor: what would keep `serve`, with the same options, from starting or being reached. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/statvfs.h>

#include "base/clock.h"
#include "cli/diagnosis.h"
#include "cli/serve_call.h"
#include "cli/transfer.h"
#include "http/certificate.h"
#include "login/reach.h"

enum { MIB = 1 << 20, SCANT_SPACE_MIB = 1024, DAY_S = 24 * 60 * 60, SOON_DAYS = 14 };

/* Returns how many regions it has, or will have. */
static size_t examine_world(struct diagnosis *diagnosis, const struct call *call)
{
    struct error error;
    struct region_record *regions = NULL;
    size_t count = 0;
    struct grid *grid = transfer_open_existing(call, &error);
    if (grid && regions_list(grid_db(grid), &regions, &count, &error))
        diagnosis_add(diagnosis, VERDICT_FINE, "The world opens, and has %zu region%s.", count,
                      plural(count));
    else if (error.kind == ERROR_NOT_FOUND)
        diagnosis_add(diagnosis, VERDICT_NOTE, "There is no world in %s yet; serve makes one.",
                      call->database_url ? "that database" : call->data_folder);
    else
        diagnosis_add(diagnosis, VERDICT_PROBLEM, "The world does not open: %s.", error.text);
    free(regions);
    grid_close(grid);

    struct statvfs disk;
    if (!call->database_url && statvfs(call->data_folder, &disk) == 0 &&
        disk.f_bavail * disk.f_frsize / MIB < SCANT_SPACE_MIB)
        diagnosis_add(diagnosis, VERDICT_NOTE, "Only %ju MiB are free on the data folder's disk.",
                      (uintmax_t)(disk.f_bavail * disk.f_frsize / MIB));
    return count > 0 ? count : 1;
}

static bool is_skerry(const struct port_holder *holder)
{
    return strcmp(holder->program, "skerry") == 0;
}

static void report_holder(struct diagnosis *diagnosis, enum verdict verdict, const char *protocol,
                          uint16_t port, const struct port_holder *holder, const char *outcome)
{
    if (holder->process_id)
        diagnosis_add(diagnosis, verdict, "%s port %u is held by %s (process %d). %s", protocol,
                      port, holder->program, holder->process_id, outcome);
    else
        diagnosis_add(diagnosis, VERDICT_NOTE,
                      "%s port %u is held by another user's program, which may be Skerry's own "
                      "service; root can see which.",
                      protocol, port);
}

/* False if the address is of no use at all. */
static bool examine_tcp_port(struct diagnosis *diagnosis, lludp_address address)
{
    struct error error;
    const int failure = address_try_port(address, SOCK_STREAM);
    if (failure == 0) {
        diagnosis_add(diagnosis, VERDICT_FINE, "TCP port %u is free, so no server runs there now.",
                      address.port);
        return true;
    }
    if (failure != EADDRINUSE) {
        address_bind_error("TCP", address, failure, &error);
        diagnosis_add(diagnosis, VERDICT_PROBLEM, "The server %s.", error.text);
        return false;
    }
    const struct port_holder holder = machine_find_holder(address.port, SOCK_STREAM);
    if (!is_skerry(&holder))
        report_holder(diagnosis, VERDICT_PROBLEM, "TCP", address.port, &holder,
                      "Stop that, or choose another port.");
    else if (holder.ip != address.ip)
        diagnosis_add(diagnosis, VERDICT_PROBLEM,
                      "Skerry (process %d) listens on %s, not on %s. Restart it with these "
                      "settings, or pass its own here.",
                      holder.process_id,
                      address_format((lludp_address){holder.ip, address.port}).text,
                      address_format(address).text);
    else
        diagnosis_add(diagnosis, VERDICT_FINE, "Skerry (process %d) listens on TCP port %u.",
                      holder.process_id, address.port);
    return true;
}

/* Regions take the first ports that no other program holds. Returns the last of them. */
static uint16_t examine_udp_ports(struct diagnosis *diagnosis, lludp_address first,
                                  size_t region_count)
{
    lludp_address address = first;
    for (;; address.port++) {
        const bool is_held = address_try_port(address, SOCK_DGRAM) == EADDRINUSE;
        const struct port_holder holder =
            is_held ? machine_find_holder(address.port, SOCK_DGRAM) : (struct port_holder){0};
        const bool is_first = address.port == first.port;
        if (holder.process_id && !is_skerry(&holder))
            report_holder(
                diagnosis, is_first ? VERDICT_PROBLEM : VERDICT_NOTE, "UDP", address.port, &holder,
                is_first ? "Stop that, or choose another port." : "Regions pass it over.");
        else if (--region_count == 0)
            return address.port;
        if (address.port == UINT16_MAX) {
            diagnosis_add(diagnosis, VERDICT_PROBLEM,
                          "Too few UDP ports follow %u for every region. Choose a lower port.",
                          first.port);
            return address.port;
        }
    }
}

static void examine_certificate(struct diagnosis *diagnosis, const struct serve_options *options)
{
    struct error error;
    struct certificate *certificate =
        certificate_load(options->tls_certificate, options->tls_key, options->public_host, &error);
    if (!certificate) {
        diagnosis_add(diagnosis, VERDICT_PROBLEM, "HTTPS cannot start: %s.", error.text);
        return;
    }
    const int64_t expiry_unix_s = certificate_expiry_unix_s(certificate);
    const int64_t left_s = expiry_unix_s - clock_unix_s();
    diagnosis_add(diagnosis,
                  left_s <= 0                  ? VERDICT_PROBLEM
                  : left_s / DAY_S < SOON_DAYS ? VERDICT_NOTE
                                               : VERDICT_FINE,
                  "The certificate is valid until %s UTC.", clock_format(expiry_unix_s).text);
    certificate_release(certificate);
    examine_tcp_port(diagnosis, (lludp_address){options->listen.ip, (uint16_t)options->https_port});
}

static void examine(struct diagnosis *diagnosis, const struct call *call,
                    const struct serve_options *options)
{
    const size_t region_count = examine_world(diagnosis, call);
    if (!examine_tcp_port(diagnosis, options->listen))
        return;
    const uint16_t last_udp_port = examine_udp_ports(diagnosis, options->listen, region_count);
    if (options->tls_certificate[0])
        examine_certificate(diagnosis, options);

    struct error error;
    struct public_host host;
    if (!public_host_init(&host, options->public_host, &error)) {
        diagnosis_add(diagnosis, VERDICT_PROBLEM, "The server cannot start: %s.", error.text);
        return;
    }
    const struct machine machine = machine_survey();
    const struct exposure exposure = {
        .listen = options->listen,
        .public_host = options->public_host,
        .public_ip = host.ip,
        .https_port = options->tls_certificate[0] ? (uint16_t)options->https_port : 0,
        .last_udp_port = last_udp_port,
        .is_behind_proxy = options->public_url[0] != '\0'};
    diagnosis_of_reach(diagnosis, &machine, &exposure);
}

static enum exit_status run(const struct call *call)
{
    struct serve_options options;
    const enum exit_status status = serve_call_read(call, &options);
    if (status != EXIT_OK)
        return status;
    struct diagnosis diagnosis = {.out = stdout};
    examine(&diagnosis, call, &options);
    if (diagnosis.problem_count == 0) {
        puts("No problem shows from here. Only a viewer elsewhere can prove the way in.");
        return EXIT_OK;
    }
    struct error error;
    error_set(&error, "found %zu problem%s", diagnosis.problem_count,
              plural(diagnosis.problem_count));
    return command_fail(&error);
}

const struct command doctor_command = {
    .name = "doctor",
    .summary = "Explain address and port problems; give it the options of serve",
    .options = {SERVE_CALL_ADDRESS_OPTIONS},
    .run = run,
};
