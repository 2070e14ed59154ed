/* An optional UDP socket for one region, on Linux. It belongs to the region's thread.
 *
 * A program with no event loop calls lludp_udp_poll() over and over. Any other does this:
 *
 *   when the descriptor is readable, or the deadline has come:   lludp_udp_receive(udp);
 *   then, and after any other calls to the library:              wait = lludp_udp_update(udp);
 *   watch the descriptor (level-triggered) only if wait.watch, and set a timer for wait.deadline
 *
 * Waking a thread costs more than handling a datagram. So a quiet socket is watched, and answers at
 * once, while a busy one is left alone and read in batches by the timer. */
#ifndef LLUDP_UDP_H
#define LLUDP_UDP_H

#include <lludp/pool.h>
#include <lludp/region.h>

LLUDP_BEGIN_API

typedef struct lludp_udp lludp_udp;

/* CLOCK_MONOTONIC: the time that the driver gives the region. */
lludp_time_ms lludp_clock_ms(void);

typedef struct lludp_udp_config {
    lludp_address address;     /* ip 0 for every interface; port 0 for any free one */
    uint32_t buffer_bytes;     /* asked of the kernel, each way; 0 keeps its default */
    uint32_t busy_interval_ms; /* how often a busy socket is read; 0 to watch it always */
    bool segmentation;         /* hand the kernel runs of datagrams as one (UDP GSO) */
    /* May grow. */
} lludp_udp_config;

/* Loopback, any port, 4 MiB, 10 ms, with segmentation. */
void lludp_udp_defaults_sized(lludp_udp_config *config, size_t config_size);
static inline lludp_udp_config lludp_udp_defaults(void)
{
    lludp_udp_config config;
    lludp_udp_defaults_sized(&config, sizeof config);
    return config;
}

/* NULL with errno set, such as to EADDRINUSE. */
lludp_udp *lludp_udp_open_sized(const lludp_udp_config *config, size_t config_size);
static inline lludp_udp *lludp_udp_open(const lludp_udp_config *config)
{
    return lludp_udp_open_sized(config, sizeof *config);
}

/* Does not touch the region, which must not be updated afterwards. Takes NULL. */
void lludp_udp_close(lludp_udp *udp);

/* Becomes the region's transport. Once, before receiving, updating or polling. */
void lludp_udp_attach(lludp_udp *udp, lludp_region *region);

int lludp_udp_descriptor(const lludp_udp *udp);

/* With the port that was chosen. */
lludp_address lludp_udp_address(const lludp_udp *udp);

enum { LLUDP_UDP_RECEIVE_LIMIT = 1024 };

/* Gives the region the datagrams that wait, up to the limit above, and never blocks. */
void lludp_udp_receive(lludp_udp *udp);

typedef struct lludp_udp_wait {
    lludp_time_ms deadline; /* on lludp_clock_ms(); may be past, or LLUDP_NEVER */
    bool watch;             /* whether a readable descriptor should end the wait */
} lludp_udp_wait;

/* Updates the region and sends all that it produced. Never blocks. */
lludp_udp_wait lludp_udp_update(lludp_udp *udp);

/* One turn of a whole event loop: updates, waits until something happens, a signal arrives or
 * `until` comes, then receives and finishes jobs. Replies leave on the next turn. `runner` may be
 * NULL and `until` LLUDP_NEVER. LLUDP_SYSTEM if waiting failed. */
lludp_status lludp_udp_poll(lludp_udp *udp, lludp_runner *runner, lludp_time_ms until);

typedef struct lludp_udp_statistics {
    uint32_t receive_buffer_bytes, send_buffer_bytes; /* what the kernel granted */
    bool segmentation;                                /* false once the kernel has refused it */
    uint64_t datagrams_received, receive_calls;
    uint64_t datagrams_sent, send_calls;
    uint64_t datagrams_segmented; /* of those sent, the ones that left as part of a run */
    uint64_t kernel_drops;        /* arrived while the receive buffer was full; wraps at 2^32 */
    uint64_t truncated;           /* arrived longer than LLUDP_DATAGRAM_MAX, and dropped */
    uint64_t send_failures;       /* dropped, for a full buffer or an unusable destination */
    /* May grow. */
} lludp_udp_statistics;

void lludp_udp_statistics_of_sized(const lludp_udp *udp, lludp_udp_statistics *statistics,
                                   size_t statistics_size);
static inline lludp_udp_statistics lludp_udp_statistics_of(const lludp_udp *udp)
{
    lludp_udp_statistics statistics;
    lludp_udp_statistics_of_sized(udp, &statistics, sizeof statistics);
    return statistics;
}

LLUDP_END_API

#endif
