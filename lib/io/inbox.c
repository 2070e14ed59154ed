/* Receiving with recvmmsg. */
#include "io/socket.h"

#include <lludp/packet.h>

#include <stdalign.h>
#include <stdlib.h>

enum { BATCH = 32 };
_Static_assert(LLUDP_UDP_RECEIVE_LIMIT % BATCH == 0, "the limit is a whole number of batches");

struct envelope {
    struct sockaddr_in peer;
    struct iovec vector;
    alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in_pktinfo))];
};

struct udp_inbox {
    struct mmsghdr messages[BATCH];
    struct envelope envelopes[BATCH];
    uint8_t bytes[BATCH][LLUDP_DATAGRAM_MAX]; /* never cleared, so resident only as far as used */
};

static void prepare_slot(struct udp_inbox *inbox, size_t slot)
{
    struct envelope *envelope = &inbox->envelopes[slot];
    envelope->vector = (struct iovec){inbox->bytes[slot], sizeof inbox->bytes[slot]};
    inbox->messages[slot].msg_hdr = (struct msghdr){.msg_name = &envelope->peer,
                                                    .msg_namelen = sizeof envelope->peer,
                                                    .msg_iov = &envelope->vector,
                                                    .msg_iovlen = 1,
                                                    .msg_control = envelope->control,
                                                    .msg_controllen = sizeof envelope->control};
}

struct udp_inbox *udp_inbox_create(void)
{
    struct udp_inbox *inbox = malloc(sizeof *inbox);
    for (size_t slot = 0; inbox && slot < BATCH; slot++)
        prepare_slot(inbox, slot);
    return inbox;
}

/* Only a socket bound to every interface is told which address was written to. */
static uint32_t local_ip_of(const struct udp_socket *udp, const struct msghdr *header)
{
    const struct cmsghdr *control = CMSG_FIRSTHDR(header);
    if (!control || control->cmsg_level != IPPROTO_IP || control->cmsg_type != IP_PKTINFO)
        return udp->address.ip;
    struct in_pktinfo info;
    memcpy(&info, CMSG_DATA(control), sizeof info);
    return ntohl(info.ipi_spec_dst.s_addr);
}

size_t udp_socket_receive(struct udp_socket *udp,
                          void (*deliver)(const lludp_datagram *datagram, void *context),
                          void *context)
{
    struct udp_inbox *inbox = udp->inbox;
    size_t total = 0, count;
    do {
        int result = recvmmsg(udp->descriptor, inbox->messages, BATCH, 0, NULL);
        udp->statistics.receive_calls++;
        count = result > 0 ? (size_t)result : 0;
        for (size_t slot = 0; slot < count; slot++) {
            const struct mmsghdr *message = &inbox->messages[slot];
            if (message->msg_hdr.msg_flags & MSG_TRUNC) {
                udp->statistics.truncated++;
            } else {
                lludp_datagram datagram = {.peer =
                                               from_socket_address(&inbox->envelopes[slot].peer),
                                           .local_ip = local_ip_of(udp, &message->msg_hdr),
                                           .bytes = {inbox->bytes[slot], message->msg_len}};
                udp->statistics.datagrams_received++;
                deliver(&datagram, context);
            }
            prepare_slot(inbox, slot);
        }
        total += count;
    } while (count == BATCH && total < LLUDP_UDP_RECEIVE_LIMIT);
    return total;
}
