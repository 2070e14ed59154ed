/* A sorted list, since few wait at a time. */
#include "region/agenda.h"

#include "base/clock.h"

void agenda_init(struct agenda *agenda, uv_loop_t *loop)
{
    TAILQ_INIT(&agenda->waiting);
    uv_timer_init(loop, &agenda->timer);
    agenda->timer.data = agenda;
}

static void on_due(uv_timer_t *timer);

static void schedule(struct agenda *agenda)
{
    const struct appointment *first = TAILQ_FIRST(&agenda->waiting);
    const lludp_time_ms now = clock_now_ms();
    if (first)
        uv_timer_start(&agenda->timer, on_due, first->due_ms > now ? first->due_ms - now : 0, 0);
    else
        uv_timer_stop(&agenda->timer);
}

static void on_due(uv_timer_t *timer)
{
    struct agenda *agenda = timer->data;
    const lludp_time_ms now = clock_now_ms();
    for (struct appointment *first;
         (first = TAILQ_FIRST(&agenda->waiting)) && first->due_ms <= now;) {
        TAILQ_REMOVE(&agenda->waiting, first, among_waiting);
        first->due_ms = 0;
        first->letter.deliver(&first->letter);
    }
    schedule(agenda);
}

void agenda_add(struct agenda *agenda, struct appointment *appointment,
                void (*deliver)(struct letter *letter), unsigned delay_ms)
{
    if (appointment->due_ms)
        TAILQ_REMOVE(&agenda->waiting, appointment, among_waiting);
    appointment->letter.deliver = deliver;
    appointment->due_ms = clock_now_ms() + delay_ms;
    struct appointment *later = TAILQ_FIRST(&agenda->waiting);
    while (later && later->due_ms <= appointment->due_ms)
        later = TAILQ_NEXT(later, among_waiting);
    if (later)
        TAILQ_INSERT_BEFORE(later, appointment, among_waiting);
    else
        TAILQ_INSERT_TAIL(&agenda->waiting, appointment, among_waiting);
    schedule(agenda);
}
