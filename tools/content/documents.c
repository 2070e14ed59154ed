/* The welcome notecard and the blank PBR material. */
#include "catalogue.h"
#include "ids.h"

static const char WELCOME[] =
    "Welcome!\n\n"
    "This world runs on Skerry.\n\n"
    "Walk with the arrow keys. Press Home to fly, and Page Up and Page Down to rise and sink. "
    "Press Enter to talk to the people near you.\n\n"
    "To change your looks, open the inventory with Ctrl+I. The Library's Body Parts and Clothing "
    "folders have other shapes, skins, hair, eyes and clothes: right-click one and choose Wear. "
    "Your copies can be edited.\n\n"
    "The Library also has textures to build with, and skies that you can apply to yourself or to "
    "land that you own.\n";

void add_documents(void)
{
    struct draft draft;
    draft_open(&draft);
    fprintf(draft.file,
            "Linden text version 2\n{\nLLEmbeddedItems version 1\n{\ncount 0\n}\n"
            "Text length %zu\n%s}\n",
            sizeof WELCOME - 1, WELCOME);
    catalogue_add_draft(OWN_ID("0601"), ASSET_NOTECARD, &draft,
                        (struct listing){.name = "Welcome"});

    draft_open(&draft);
    fputs("<? llsd/notation ?>\n{'version':'1.1','type':'GLTF 2.0',"
          "'data':'{\"asset\":{\"version\":\"2.0\"},\"materials\":[{}]}'}",
          draft.file);
    catalogue_add_draft("968cbad0-4dad-d64e-71b5-72bf13ad051a", ASSET_MATERIAL, &draft,
                        (struct listing){.name = "Blank Material"});
}
