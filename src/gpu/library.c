#include "gpu/library.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

const char *library_bind(void *library, void *table, const struct library_symbol *symbols,
                         size_t count)
{
    const char *missing = NULL;
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
        if (!address && !missing)
            missing = symbols[i].name;
    }
    return missing;
}

int library_major(void *library)
{
    static const char before_version[] = ".so.";
    struct link_map *map;
    if (dlinfo(library, RTLD_DI_LINKMAP, &map) != 0)
        return 0;
    ElfW(Addr) strings = 0;
    ElfW(Xword) offset = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr;
        else if (entry->d_tag == DT_SONAME)
            offset = entry->d_un.d_val;
    }
    if (!strings || !offset)
        return 0;
    /* The loader leaves the table's address relative where it may not write it. */
    strings += strings < map->l_addr ? map->l_addr : 0;
    const char *version = strstr((const char *)(strings + offset), before_version);
    return version ? (int)strtol(version + strlen(before_version), NULL, 10) : 0;
}
