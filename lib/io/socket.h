/* A non-blocking UDP socket that moves datagrams in batches. It knows nothing of regions. */
#pragma once

#include <lludp/udp.h>

#include <netinet/in.h>
#include <sys/socket.h>

struct udp_socket {
    int descriptor;
    lludp_address address;
    lludp_udp_statistics statistics;
    struct udp_inbox *inbox;
    struct udp_outbox *outbox;
};

/* False with errno set. */
bool udp_socket_open(struct udp_socket *udp, const lludp_udp_config *config);
void udp_socket_close(struct udp_socket *udp);
lludp_udp_statistics udp_socket_statistics(const struct udp_socket *udp);

/* Reads up to LLUDP_UDP_RECEIVE_LIMIT datagrams, and returns how many, with the truncated ones. */
size_t udp_socket_receive(struct udp_socket *udp,
                          void (*deliver)(const lludp_datagram *datagram, void *context),
                          void *context);

/* Copies the datagram. It leaves at the next flush, or sooner if the batch fills. */
void udp_socket_send(struct udp_socket *udp, const lludp_datagram *datagram);
void udp_socket_flush(struct udp_socket *udp);

/* Both are released with free(). */
struct udp_inbox *udp_inbox_create(void);
struct udp_outbox *udp_outbox_create(void);

static inline struct sockaddr_in to_socket_address(lludp_address address)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(address.port),
                                .sin_addr.s_addr = htonl(address.ip)};
}

static inline lludp_address from_socket_address(const struct sockaddr_in *address)
{
    return (lludp_address){ntohl(address->sin_addr.s_addr), ntohs(address->sin_port)};
}
