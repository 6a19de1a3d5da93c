// Converts between instants and calendar times in the zone that the host's TZ names.
#define _GNU_SOURCE
#include <stdio.h>
#include <time.h>

static void show(const char* label, const struct tm* time) {
  char text[100];
  strftime(text, sizeof text, "%a %F %T %z, day %j", time);
  printf("%s: %s, dst %d\n", label, text, time->tm_isdst);
}

int main(void) {
  tzset();
  printf("%s %s %ld %d\n", tzname[0], tzname[1], timezone, daylight);

  const time_t instants[] = {0, -86401, 1705320000, 1721044800, 5000000000};
  for (size_t index = 0; index < sizeof instants / sizeof *instants; ++index) {
    struct tm local = *localtime(&instants[index]);
    struct tm universal = *gmtime(&instants[index]);
    show(local.tm_zone, &local);
    show("UTC", &universal);
    printf("%lld %lld\n", (long long)mktime(&local), (long long)timegm(&universal));
    fputs(asctime(&universal), stdout);
  }

  struct tm overflowing = {
      .tm_year = 124, .tm_mon = 5, .tm_mday = 45, .tm_hour = 25, .tm_isdst = -1};
  printf("%lld\n", (long long)mktime(&overflowing));
  show("normalised", &overflowing);

  struct tm parsed = {0};
  puts(strptime("29 Feb 2024 13:14:15 and more", "%d %b %Y %T", &parsed));
  show("parsed", &parsed);
  printf("%d\n", strptime("soon", "%Y", &parsed) == NULL);
  return 0;
}
