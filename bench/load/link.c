#include "load/link.h"

#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/udp.h>
#include <stdalign.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCH = 16,
    BATCHES_PER_RUN = 64,
    RUN_BYTES_MAX = 65536,
    RECEIVE_BUFFER_BYTES = 1024 * 1024,
    CONTROL_BYTES = CMSG_SPACE(sizeof(struct timespec)) + CMSG_SPACE(sizeof(int)),
};

struct delayed {
    struct delayed *next;
    time_us due;
    size_t size;
    uint8_t bytes[];
};

static void delay_line_add(struct delay_line *line, lludp_bytes datagram, time_us due)
{
    struct delayed *entry = allocate(1, sizeof *entry + datagram.size);
    entry->due = due;
    entry->size = datagram.size;
    memcpy(entry->bytes, datagram.data, datagram.size);
    *(line->first ? &line->last->next : &line->first) = entry;
    line->last = entry;
}

/* The caller frees the entry. */
static struct delayed *delay_line_take(struct delay_line *line, time_us now)
{
    struct delayed *entry = line->first;
    if (!entry || entry->due > now)
        return NULL;
    line->first = entry->next;
    return entry;
}

static void set_option(const struct link *link, int level, int name, int value)
{
    setsockopt(link->descriptor, level, name, &value, sizeof value);
}

void link_open(struct link *link, lludp_address server, struct link_conditions conditions,
               link_receiver *receive, void *context)
{
    *link = (struct link){.descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK, 0),
                          .conditions = conditions,
                          .receive = receive,
                          .context = context};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(server.port), .sin_addr.s_addr = htonl(server.ip)};
    if (link->descriptor < 0 ||
        connect(link->descriptor, (struct sockaddr *)&address, sizeof address) != 0)
        give_up("cannot open a UDP socket: %m");
    set_option(link, SOL_SOCKET, SO_RCVBUF, RECEIVE_BUFFER_BYTES);
    set_option(link, SOL_SOCKET, SO_TIMESTAMPNS, 1);
    set_option(link, SOL_UDP, UDP_GRO, conditions.coalescing);
}

void link_close(struct link *link)
{
    for (struct delayed *entry; (entry = delay_line_take(&link->inbound, INT64_MAX));)
        free(entry);
    for (struct delayed *entry; (entry = delay_line_take(&link->outbound, INT64_MAX));)
        free(entry);
    close(link->descriptor);
}

static bool is_lost(const struct link *link)
{
    return link->conditions.loss > 0 && drand48() < link->conditions.loss;
}

void link_send(struct link *link, lludp_bytes datagram)
{
    if (is_lost(link))
        return;
    if (link->conditions.delay)
        delay_line_add(&link->outbound, datagram, clock_us() + link->conditions.delay);
    else
        send(link->descriptor, datagram.data, datagram.size, 0);
}

static void take_datagram(struct link *link, lludp_bytes datagram, time_us arrival)
{
    link->bytes += datagram.size;
    link->datagrams++;
    if (is_lost(link))
        return;
    if (link->conditions.delay)
        delay_line_add(&link->inbound, datagram, arrival + link->conditions.delay);
    else
        link->receive(datagram, arrival, link->context);
}

static void take_run(struct link *link, struct mmsghdr *message, time_us wall_clock_lead)
{
    struct msghdr *header = &message->msg_hdr;
    struct timespec stamp = {0};
    int segment_bytes = RUN_BYTES_MAX;
    for (struct cmsghdr *at = CMSG_FIRSTHDR(header); at; at = CMSG_NXTHDR(header, at)) {
        if (at->cmsg_level == SOL_SOCKET && at->cmsg_type == SCM_TIMESTAMPNS)
            memcpy(&stamp, CMSG_DATA(at), sizeof stamp);
        else if (at->cmsg_level == SOL_UDP && at->cmsg_type == UDP_GRO)
            memcpy(&segment_bytes, CMSG_DATA(at), sizeof segment_bytes);
    }
    if (stamp.tv_sec == 0)
        give_up("the kernel gives datagrams no timestamps");
    time_us arrival = SECONDS(1) * stamp.tv_sec + stamp.tv_nsec / 1000 - wall_clock_lead;

    const uint8_t *bytes = header->msg_iov->iov_base;
    for (size_t left = message->msg_len, size; left > 0; left -= size, bytes += size) {
        size = left < (size_t)segment_bytes ? left : (size_t)segment_bytes;
        take_datagram(link, (lludp_bytes){bytes, size}, arrival);
    }
}

/* Returns whether more may wait. */
static bool receive_batch(struct link *link, time_us wall_clock_lead)
{
    static uint8_t buffers[BATCH][RUN_BYTES_MAX];
    alignas(struct cmsghdr) uint8_t controls[BATCH][CONTROL_BYTES];
    struct iovec vectors[BATCH];
    struct mmsghdr messages[BATCH];
    for (int i = 0; i < BATCH; i++) {
        vectors[i] = (struct iovec){buffers[i], sizeof buffers[i]};
        messages[i].msg_hdr = (struct msghdr){.msg_iov = &vectors[i],
                                              .msg_iovlen = 1,
                                              .msg_control = controls[i],
                                              .msg_controllen = sizeof controls[i]};
    }
    int count = recvmmsg(link->descriptor, messages, BATCH, 0, NULL);
    for (int i = 0; i < count; i++)
        take_run(link, &messages[i], wall_clock_lead);
    return count == BATCH;
}

void link_run(struct link *link, time_us now, time_us wall_clock_lead)
{
    for (int batches = 1; receive_batch(link, wall_clock_lead) && batches < BATCHES_PER_RUN;)
        batches++;
    for (struct delayed *entry; (entry = delay_line_take(&link->inbound, now)); free(entry))
        link->receive((lludp_bytes){entry->bytes, entry->size}, entry->due, link->context);
    for (struct delayed *entry; (entry = delay_line_take(&link->outbound, now)); free(entry))
        send(link->descriptor, entry->bytes, entry->size, 0);
}

uint32_t link_kernel_drops(const struct link *link)
{
    uint32_t memory[SK_MEMINFO_VARS] = {0};
    socklen_t size = sizeof memory;
    getsockopt(link->descriptor, SOL_SOCKET, SO_MEMINFO, memory, &size);
    return memory[SK_MEMINFO_DROPS];
}
