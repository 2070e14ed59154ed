/* Sending with sendmmsg and UDP segmentation offload.
 *
 * Datagrams are copied end to end into one buffer. Neighbours with one peer and one size, of which
 * the last may be shorter, form a run: the kernel takes it through its stack once, and cuts it up
 * at the end. What cannot be sent is dropped, as the network might have done. */
#include "io/socket.h"

#include <errno.h>
#include <netinet/udp.h>
#include <stdalign.h>
#include <stdlib.h>

enum {
    BATCH_RUNS = 64,
    BATCH_BYTES = 65507,      /* the longest UDP payload, so any run is short enough */
    RUN_DATAGRAMS_MAX = 64,   /* what every kernel with the offload takes */
    SEGMENT_BYTES_MAX = 1472, /* segments are never fragmented, so must fit an Ethernet frame */
};

struct run {
    struct sockaddr_in peer;
    uint32_t source_ip; /* 0 leaves it to the kernel */
    uint16_t segment_bytes;
    uint16_t datagrams;
    struct iovec bytes;
    alignas(struct cmsghdr)
        uint8_t control[CMSG_SPACE(sizeof(struct in_pktinfo)) + CMSG_SPACE(sizeof(uint16_t))];
};

struct udp_outbox {
    unsigned run_count;
    size_t size;
    struct run runs[BATCH_RUNS];
    struct mmsghdr messages[BATCH_RUNS];
    uint8_t bytes[BATCH_BYTES];
};

struct udp_outbox *udp_outbox_create(void)
{
    struct udp_outbox *outbox = malloc(sizeof *outbox);
    if (outbox) {
        outbox->run_count = 0;
        outbox->size = 0;
    }
    return outbox;
}

static void add_control(struct msghdr *header, int level, int type, const void *value, size_t size)
{
    struct cmsghdr *control = (void *)((uint8_t *)header->msg_control + header->msg_controllen);
    memset(control, 0, CMSG_SPACE(size));
    control->cmsg_level = level;
    control->cmsg_type = type;
    control->cmsg_len = CMSG_LEN(size);
    memcpy(CMSG_DATA(control), value, size);
    header->msg_controllen += CMSG_SPACE(size);
}

static struct msghdr header_of(struct run *run)
{
    struct msghdr header = {.msg_name = &run->peer,
                            .msg_namelen = sizeof run->peer,
                            .msg_iov = &run->bytes,
                            .msg_iovlen = 1,
                            .msg_control = run->control};
    if (run->source_ip) {
        struct in_pktinfo info = {.ipi_spec_dst.s_addr = htonl(run->source_ip)};
        add_control(&header, IPPROTO_IP, IP_PKTINFO, &info, sizeof info);
    }
    if (run->datagrams > 1)
        add_control(&header, SOL_UDP, UDP_SEGMENT, &run->segment_bytes, sizeof run->segment_bytes);
    return header;
}

static void send_one_by_one(struct udp_socket *udp, const struct run *run)
{
    struct run single = *run;
    single.datagrams = 1;
    for (size_t offset = 0; offset < run->bytes.iov_len; offset += run->segment_bytes) {
        size_t left = run->bytes.iov_len - offset;
        single.bytes.iov_base = (uint8_t *)run->bytes.iov_base + offset;
        single.bytes.iov_len = left < run->segment_bytes ? left : run->segment_bytes;
        struct msghdr header = header_of(&single);
        udp->statistics.send_calls++;
        if (sendmsg(udp->descriptor, &header, 0) < 0)
            udp->statistics.send_failures++;
        else
            udp->statistics.datagrams_sent++;
    }
}

/* EIO says that the device cannot segment at all. The other two may be about one narrow path. */
static void recover(struct udp_socket *udp, const struct run *run, int error)
{
    if (run->datagrams == 1 || (error != EIO && error != EINVAL && error != EMSGSIZE)) {
        udp->statistics.send_failures += run->datagrams;
        return;
    }
    if (error == EIO)
        udp->statistics.segmentation = false;
    send_one_by_one(udp, run);
}

void udp_socket_flush(struct udp_socket *udp)
{
    struct udp_outbox *outbox = udp->outbox;
    for (unsigned i = 0; i < outbox->run_count; i++)
        outbox->messages[i].msg_hdr = header_of(&outbox->runs[i]);

    /* sendmmsg stops before a message that fails, and gives the error when that comes first. */
    for (unsigned next = 0; next < outbox->run_count;) {
        int sent = sendmmsg(udp->descriptor, &outbox->messages[next], outbox->run_count - next, 0);
        udp->statistics.send_calls++;
        if (sent <= 0)
            recover(udp, &outbox->runs[next++], errno);
        for (; sent > 0; sent--) {
            unsigned datagrams = outbox->runs[next++].datagrams;
            udp->statistics.datagrams_sent += datagrams;
            udp->statistics.datagrams_segmented += datagrams > 1 ? datagrams : 0;
        }
    }
    outbox->run_count = 0;
    outbox->size = 0;
}

static bool can_extend(const struct run *run, const struct run *next)
{
    bool ended_short = run->bytes.iov_len != (size_t)run->datagrams * run->segment_bytes;
    return run->peer.sin_port == next->peer.sin_port &&
           run->peer.sin_addr.s_addr == next->peer.sin_addr.s_addr &&
           run->source_ip == next->source_ip && next->segment_bytes <= run->segment_bytes &&
           run->segment_bytes <= SEGMENT_BYTES_MAX && run->datagrams < RUN_DATAGRAMS_MAX &&
           !ended_short;
}

void udp_socket_send(struct udp_socket *udp, const lludp_datagram *datagram)
{
    struct udp_outbox *outbox = udp->outbox;
    size_t size = datagram->bytes.size;
    if (size == 0 || size > BATCH_BYTES) {
        udp->statistics.send_failures++;
        return;
    }
    if (outbox->run_count == BATCH_RUNS || size > BATCH_BYTES - outbox->size)
        udp_socket_flush(udp);

    struct run *next = &outbox->runs[outbox->run_count];
    next->peer = to_socket_address(datagram->peer);
    next->source_ip = udp->address.ip == INADDR_ANY ? datagram->local_ip : 0;
    next->segment_bytes = (uint16_t)size;
    next->datagrams = 1;
    next->bytes = (struct iovec){outbox->bytes + outbox->size, size};
    memcpy(next->bytes.iov_base, datagram->bytes.data, size);
    outbox->size += size;

    if (udp->statistics.segmentation && outbox->run_count > 0 && can_extend(next - 1, next)) {
        next[-1].datagrams++;
        next[-1].bytes.iov_len += size;
    } else {
        outbox->run_count++;
    }
}
