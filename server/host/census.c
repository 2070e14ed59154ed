/* Each region answers into a place of its own, and whoever is last gathers them. */
#include "host/census.h"

#include <stdatomic.h>
#include <stdlib.h>

struct answer {
    struct round *round;
    struct answer *earlier;
    struct region_figures *figures;
};

struct round {
    _Atomic size_t awaited; /* the answers, and the end of the asking */
    size_t asked;
    struct answer *latest;
    bool with_agents;
    census_taker *take;
    void *context;
};

static void count_down(struct round *round)
{
    if (--round->awaited > 0)
        return;
    struct census census = {.regions = calloc(round->asked + 1, sizeof(struct region_figures *))};
    for (const struct answer *answer = round->latest; answer; answer = answer->earlier)
        census.count += census.regions && answer->figures;
    census.missing = round->asked - census.count;
    for (size_t place = census.count; round->latest;) {
        struct answer *answer = round->latest;
        round->latest = answer->earlier;
        if (census.regions && answer->figures)
            census.regions[--place] = answer->figures;
        else
            free(answer->figures);
        free(answer);
    }
    round->take(census, round->context);
    free(round);
}

static void take_answer(struct region_figures *figures, void *context)
{
    struct answer *answer = context;
    answer->figures = figures;
    count_down(answer->round);
}

static void ask(struct region *region, void *context)
{
    struct round *round = context;
    round->asked++;
    struct answer *answer = malloc(sizeof *answer);
    if (!answer)
        return;
    *answer = (struct answer){round, round->latest, NULL};
    round->latest = answer;
    round->awaited++;
    if (!figures_request(region, round->with_agents, take_answer, answer))
        round->awaited--;
}

bool census_request(struct host *host, bool with_agents, census_taker *take, void *context)
{
    struct round *round = malloc(sizeof *round);
    if (!round)
        return false;
    *round =
        (struct round){.awaited = 1, .with_agents = with_agents, .take = take, .context = context};
    host_visit_regions(host, ask, round);
    count_down(round);
    return true;
}

void census_free(struct census *census)
{
    for (size_t i = 0; i < census->count; i++)
        free(census->regions[i]);
    free(census->regions);
    *census = (struct census){0};
}
