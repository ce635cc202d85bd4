/* Following this process's own descendants. */
#include "base/clock.h"
#include "runner/process/process_tree.h"
#include "tests/unit.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORK (50 * MILLISECOND)

/* Returns once the child has done its work and stopped. */
static pid_t start_child(void)
{
    pid_t pid = fork();
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        prctl(PR_SET_NAME, "a) Z 1 (b");
        while (clock_read(CLOCK_PROCESS_CPUTIME_ID) < WORK)
            continue;
        raise(SIGSTOP);
        _exit(0);
    }
    assert_int_equal(waitpid(pid, NULL, WUNTRACED), pid);
    return pid;
}

static void end_child(pid_t pid)
{
    kill(pid, SIGKILL);
    waitpid(pid, NULL, 0);
}

static uint64_t childrens_cpu_ns(struct process_tree *tree, size_t members)
{
    assert_true(process_tree_update(tree));
    assert_int_equal(tree->count, members);
    uint64_t total = tree->spent.cpu_ns;
    for (size_t i = 0; i < tree->count; i++)
        total -= tree->members[i].pid == getpid() ? tree->members[i].own.cpu_ns : 0;
    return total;
}

static void check_one_child(bool seen)
{
    struct process_tree tree = {.root = getpid()};
    uint64_t before = childrens_cpu_ns(&tree, 1);
    pid_t child = start_child();
    if (seen)
        assert_in_range(childrens_cpu_ns(&tree, 2) - before, WORK, WORK * 3 / 2);
    end_child(child);
    /* A parent's record of it is cut to whole hundredths of a second, twice over. */
    assert_in_range(childrens_cpu_ns(&tree, 1) - before, WORK - 20 * MILLISECOND, WORK * 9 / 5);
    process_tree_free(&tree);
}

TEST(a_child_that_has_ended_counts_once)
{
    check_one_child(true);
}

TEST(a_child_that_was_never_seen_counts_through_its_parent)
{
    check_one_child(false);
}

TEST(a_child_that_nobody_waits_for_counts_as_last_seen)
{
    signal(SIGCHLD, SIG_IGN);
    check_one_child(true);
    signal(SIGCHLD, SIG_DFL);
}

TEST(a_root_that_has_ended_does_not_run_and_its_parent_is_no_member)
{
    struct process_tree tree = {.root = start_child()};
    assert_true(process_tree_update(&tree));
    assert_int_equal(tree.count, 1);
    kill(tree.root, SIGKILL);
    waitid(P_PID, (id_t)tree.root, &(siginfo_t){0}, WEXITED | WNOWAIT);
    assert_false(process_tree_update(&tree));
    end_child(tree.root);
    assert_false(process_tree_update(&tree));
    process_tree_free(&tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_child_that_has_ended_counts_once),
        cmocka_unit_test(a_child_that_was_never_seen_counts_through_its_parent),
        cmocka_unit_test(a_child_that_nobody_waits_for_counts_as_last_seen),
        cmocka_unit_test(a_root_that_has_ended_does_not_run_and_its_parent_is_no_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
