// Leaves a sleep, a poll and a loop that reads the clock, each by the signal of a timer.
#include <errno.h>
#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static sigjmp_buf back;

static void leave(int number) {
  siglongjmp(back, number);
}

static void stay(int number) {
  (void)number;
}

static void start_timer(void (*handler)(int)) {
  const struct itimerval timer = {.it_value = {.tv_usec = 20000}};
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &timer, NULL);
}

int main(void) {
  if (sigsetjmp(back, 1) == 0) {
    start_timer(leave);
    sleep(1000);
  }
  puts("left the sleep");
  if (sigsetjmp(back, 1) == 0) {
    start_timer(leave);
    while (time(NULL) != 0) {
    }
  }
  puts("left the loop");
  start_timer(stay);
  printf("poll was interrupted: %d\n", poll(NULL, 0, -1) == -1 && errno == EINTR);
  return 0;
}
