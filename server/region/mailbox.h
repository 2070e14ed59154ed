/* How other threads hand work to a region's thread. Letters are delivered in the order sent. */
#pragma once

#include <stdbool.h>
#include <sys/queue.h>
#include <uv.h>

enum { MAILBOX_MAX_LETTERS = 8192 };

/* The first member of the sender's own struct, which `deliver` gets back and frees. */
struct letter {
    void (*deliver)(struct letter *letter);
    STAILQ_ENTRY(letter) queued;
};

STAILQ_HEAD(letters, letter);

struct mailbox {
    uv_async_t bell;
    pthread_mutex_t lock;
    struct letters letters;
    size_t count;
    _Atomic bool is_shut;
};

/* Gives 0 or a libuv error. The bell is closed with the loop's other handles. */
int mailbox_init(struct mailbox *mailbox, uv_loop_t *loop);

/* False if the mailbox is full or shut. */
bool mailbox_post(struct mailbox *mailbox, struct letter *letter);

/* For the result of work that the region itself began, and so has already bounded. */
void mailbox_reply(struct mailbox *mailbox, struct letter *letter);

/* Refuses further posts. `last` follows those already taken. */
void mailbox_shut(struct mailbox *mailbox, struct letter *last);

/* The loop calls this. So may the thread that takes over once the loop has ended. False if there
 * was no letter. */
bool mailbox_deliver(struct mailbox *mailbox);
