/* Making what needs no asset. */
#include "geometry/recipe.h"

#include "geometry/extrusion.h"
#include "geometry/hull.h"

struct solid *recipe_extrude(const struct recipe *recipe)
{
    const struct parameters parameters = parameters_of(&recipe->shape);
    struct draft draft = {0};
    extrusion_add(&draft, &parameters);
    if (recipe->is_convex)
        hull_wrap(&draft);
    return draft_finish(&draft);
}
