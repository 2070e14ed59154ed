/* Makes Skerry's built-in content, and writes it as one C file. The build runs it:
 *
 *     make_content OUTPUT.c
 *
 * Nothing is read, and nothing depends on the time or on chance. */
#include "catalogue.h"
#include "ids.h"

static void print_named_id(FILE *source, const char *name, const char *id)
{
    fprintf(source, "const lludp_uuid %s = ", name);
    print_id(source, id);
    fputs(";\n", source);
}

int main(int argument_count, char **arguments)
{
    require(argument_count == 2, "name one output file");
    add_textures();
    add_wearables();
    add_settings();
    add_documents();

    FILE *source = fopen(arguments[1], "w");
    require(source, "the output file cannot be created");
    fputs("/* Made by tools/content. */\n#include \"content/content.h\"\n", source);
    catalogue_print(source);
    print_default_look(source);
    print_named_id(source, "CONTENT_UNSET_TEXTURE", ID_UNSET);
    print_named_id(source, "CONTENT_DEFAULT_DAY", ID_DEFAULT_DAY);
    require(!ferror(source) && fclose(source) == 0, "the output file cannot be written");
    return 0;
}
