/* Finds descendants by their parent's id, since many kernels lack /proc/PID/task/TID/children. */
#include "runner/process/process_tree.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { PROC_FILE_LIMIT = 64 << 20 };

/* As proc(5) numbers them. */
enum stat_field {
    STAT_PARENT = 4,
    STAT_MINOR_FAULTS = 10,
    STAT_REAPED_MINOR_FAULTS,
    STAT_MAJOR_FAULTS,
    STAT_REAPED_MAJOR_FAULTS,
    STAT_SYSTEM_TICKS = 15,
    STAT_REAPED_USER_TICKS,
    STAT_REAPED_SYSTEM_TICKS,
    STAT_THREADS = 20,
    STAT_RSS_PAGES = 24,
    STAT_FIELDS
};

struct buffer process_read(pid_t pid, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    struct buffer text = {0};
    file_read(path, PROC_FILE_LIMIT, &text, IGNORE_ERROR);
    buffer_puts(&text, "");
    return text;
}

static bool read_member(pid_t pid, struct tree_member *member)
{
    char *stat = process_read(pid, "stat").data;
    char *at = strrchr(stat, ')'); /* the name before it may hold anything */
    uint64_t fields[STAT_FIELDS] = {0};
    bool found = at && strlen(at) > strlen(") S");
    if (found) {
        bool zombie = at[2] == 'Z' || at[2] == 'X';
        at += strlen(") S");
        for (int i = STAT_PARENT; i < STAT_FIELDS; i++)
            fields[i] = strtoull(at, &at, 10);
        uint64_t ticks = fields[STAT_REAPED_USER_TICKS] + fields[STAT_REAPED_SYSTEM_TICKS];
        clockid_t clock;
        *member = (struct tree_member){
            .pid = pid,
            .parent = (pid_t)fields[STAT_PARENT],
            .ended = zombie && fields[STAT_THREADS] <= 1,
            .threads = fields[STAT_THREADS] - zombie,
            .rss_bytes = fields[STAT_RSS_PAGES] * (uint64_t)sysconf(_SC_PAGESIZE),
            .kernel_ns = fields[STAT_SYSTEM_TICKS] * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)),
            .own = {clock_getcpuclockid(pid, &clock) == 0 ? clock_read(clock) : 0,
                    fields[STAT_MINOR_FAULTS] + fields[STAT_MAJOR_FAULTS]},
            .reaped = {ticks * (SECOND / (uint64_t)sysconf(_SC_CLK_TCK)),
                       fields[STAT_REAPED_MINOR_FAULTS] + fields[STAT_REAPED_MAJOR_FAULTS]},
        };
    }
    free(stat);
    return found && member->own.cpu_ns + member->threads > 0;
}

uint64_t process_kernel_ns(pid_t pid)
{
    struct tree_member member = {0};
    read_member(pid, &member);
    return member.kernel_ns;
}

pid_t *process_list(size_t *count)
{
    pid_t *ids = NULL;
    *count = 0;
    DIR *directory = opendir("/proc");
    if (!directory)
        return NULL;
    for (const struct dirent *entry; (entry = readdir(directory));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id > 0)
            *ARRAY_PUSH(ids, *count) = id;
    }
    closedir(directory);
    return ids;
}

static int compare_ids(const void *a, const void *b)
{
    return ORDER(*(const pid_t *)a, *(const pid_t *)b);
}

static const struct tree_member *find_member(const struct process_tree *tree, pid_t pid)
{
    for (size_t i = 0; i < tree->count; i++)
        if (tree->members[i].pid == pid)
            return &tree->members[i];
    return NULL;
}

static bool is_outsider(const struct process_tree *tree, pid_t pid)
{
    return tree->outsider_count &&
           bsearch(&pid, tree->outsiders, tree->outsider_count, sizeof pid, compare_ids);
}

/*
 * Divides all processes into members and outsiders. An orphan stays what it was. This process is no
 * member, even if the root started it.
 */
static void classify_processes(const struct process_tree *before, struct process_tree *now)
{
    size_t id_count, open_count = 0;
    pid_t *ids = process_list(&id_count), self = getpid();
    struct tree_member *open = NULL, member;
    for (size_t i = 0; i < id_count; i++) {
        if ((ids[i] == self && self != now->root) || is_outsider(before, ids[i]))
            *ARRAY_PUSH(now->outsiders, now->outsider_count) = ids[i];
        else if (read_member(ids[i], &member))
            *ARRAY_PUSH(open, open_count) = member;
    }
    /* Ids wrap around, so a child may be listed before its parent. */
    for (size_t settled = 1; settled > 0;) {
        settled = 0;
        for (size_t i = 0; i < open_count; i++) {
            if (open[i].pid == now->root || find_member(before, open[i].pid) ||
                find_member(now, open[i].parent)) {
                *ARRAY_PUSH(now->members, now->count) = open[i];
                settled++;
            } else {
                open[i - settled] = open[i];
            }
        }
        open_count -= settled;
    }
    for (size_t i = 0; i < open_count; i++)
        *ARRAY_PUSH(now->outsiders, now->outsider_count) = open[i].pid;
    ARRAY_SORT(now->outsiders, now->outsider_count, compare_ids);
    free(open);
    free(ids);
}

static void add_spent(struct spent *sum, struct spent more)
{
    sum->cpu_ns += more.cpu_ns;
    sum->page_faults += more.page_faults;
}

/*
 * What a past member spent is known in two ways, and either may fall short: from our last look at
 * it, and from its parent, if that waited for it.
 */
static void add_up(const struct process_tree *before, struct process_tree *now)
{
    struct spent seen = before->departed, reaped = {0};
    for (size_t i = 0; i < before->count; i++)
        if (!find_member(now, before->members[i].pid))
            add_spent(&seen, before->members[i].own);
    for (size_t i = 0; i < now->count; i++) {
        now->threads += now->members[i].threads;
        now->rss_bytes += now->members[i].rss_bytes;
        add_spent(&now->spent, now->members[i].own);
        add_spent(&reaped, now->members[i].reaped);
    }
    now->departed =
        (struct spent){MAX(seen.cpu_ns, reaped.cpu_ns), MAX(seen.page_faults, reaped.page_faults)};
    add_spent(&now->spent, now->departed);
}

bool process_tree_update(struct process_tree *tree)
{
    struct process_tree now = {.root = tree->root};
    classify_processes(tree, &now);
    add_up(tree, &now);
    const struct tree_member *root = find_member(&now, now.root);
    process_tree_free(tree);
    *tree = now;
    return root && !root->ended;
}

void process_tree_free(struct process_tree *tree)
{
    free(tree->members);
    free(tree->outsiders);
}

uint64_t process_peak_rss(pid_t pid)
{
    static const char key[] = "\nVmHWM:";
    char *status = process_read(pid, "status").data;
    const char *line = strstr(status, key);
    uint64_t kibibytes = line ? strtoull(line + strlen(key), NULL, 10) : 0;
    free(status);
    return kibibytes * 1024;
}

void process_code_files(pid_t pid, struct strings *paths)
{
    char *maps = process_read(pid, "maps").data;
    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        char access[5];
        const char *file = strchr(line, '/');
        if (file && sscanf(line, "%*s %4s", access) == 1 && strchr(access, 'x'))
            strings_add(paths, file);
    }
    free(maps);
}
