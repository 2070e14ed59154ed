/* A locked list and a libuv wake-up. */
#include "region/mailbox.h"

static void on_bell(uv_async_t *bell)
{
    mailbox_deliver(bell->data);
}

int mailbox_init(struct mailbox *mailbox, uv_loop_t *loop)
{
    *mailbox = (struct mailbox){.lock = PTHREAD_MUTEX_INITIALIZER, .bell.data = mailbox};
    STAILQ_INIT(&mailbox->letters);
    return uv_async_init(loop, &mailbox->bell, on_bell);
}

/* With the lock held. */
static void append(struct mailbox *mailbox, struct letter *letter)
{
    STAILQ_INSERT_TAIL(&mailbox->letters, letter, queued);
    if (mailbox->count++ == 0)
        uv_async_send(&mailbox->bell);
}

bool mailbox_post(struct mailbox *mailbox, struct letter *letter)
{
    pthread_mutex_lock(&mailbox->lock);
    bool has_room = !mailbox->is_shut && mailbox->count < MAILBOX_MAX_LETTERS;
    if (has_room)
        append(mailbox, letter);
    pthread_mutex_unlock(&mailbox->lock);
    return has_room;
}

void mailbox_reply(struct mailbox *mailbox, struct letter *letter)
{
    pthread_mutex_lock(&mailbox->lock);
    append(mailbox, letter);
    pthread_mutex_unlock(&mailbox->lock);
}

void mailbox_shut(struct mailbox *mailbox, struct letter *last)
{
    pthread_mutex_lock(&mailbox->lock);
    mailbox->is_shut = true;
    append(mailbox, last);
    pthread_mutex_unlock(&mailbox->lock);
}

bool mailbox_deliver(struct mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    struct letter *next = STAILQ_FIRST(&mailbox->letters);
    STAILQ_INIT(&mailbox->letters);
    mailbox->count = 0;
    pthread_mutex_unlock(&mailbox->lock);

    const bool has_letters = next != NULL;
    while (next) {
        struct letter *letter = next;
        next = STAILQ_NEXT(letter, queued);
        letter->deliver(letter);
    }
    return has_letters;
}
