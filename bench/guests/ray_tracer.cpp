// ray_tracer ROUNDS: traces paths through a field of spheres, one sample per pixel and round. It
// uses only arithmetic and square roots, which round alike everywhere.

#include <cmath>
#include <vector>

#include "workload.h"

namespace {

struct Vector {
  double x, y, z;
};

Vector operator+(Vector a, Vector b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
Vector operator-(Vector a, Vector b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
Vector operator*(Vector a, double factor) {
  return {a.x * factor, a.y * factor, a.z * factor};
}
double dot(Vector a, Vector b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}
Vector unit(Vector a) {
  return a * (1 / std::sqrt(dot(a, a)));
}

struct Sphere {
  Vector centre;
  double radius;
  double roughness;
};

constexpr int image_size = 128;
constexpr int most_bounces = 6;
constexpr double least_distance = 1e-6;
constexpr double albedo = 0.75;

uint32_t random_state = 1;

Vector random_vector() {
  const auto coordinate = [] { return next_random(&random_state) / 2147483648.0 - 1; };
  return {coordinate(), coordinate(), coordinate()};
}

double distance_to(const Sphere& sphere, Vector origin, Vector direction) {
  const Vector offset = sphere.centre - origin;
  const double along = dot(offset, direction);
  const double discriminant = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
  return discriminant < 0 ? INFINITY : along - std::sqrt(discriminant);
}

double light(const std::vector<Sphere>& scene, Vector origin, Vector direction, int bounces) {
  const Sphere* hit = nullptr;
  double nearest = INFINITY;
  for (const Sphere& sphere : scene) {
    const double distance = distance_to(sphere, origin, direction);
    if (distance > least_distance && distance < nearest) {
      nearest = distance;
      hit = &sphere;
    }
  }
  if (hit == nullptr) {
    return (direction.y + 1) / 2;
  }
  if (bounces == most_bounces) {
    return 0;
  }
  const Vector point = origin + direction * nearest;
  const Vector normal = unit(point - hit->centre);
  const Vector mirrored = direction - normal * (2 * dot(direction, normal));
  const Vector scattered = unit(mirrored + random_vector() * hit->roughness);
  return albedo * light(scene, point, scattered, bounces + 1);
}

}  // namespace

int main(int argc, char** argv) {
  const int rounds = number_argument(argc, argv, 1);
  std::vector<Sphere> scene{{{0, -1003, 0}, 1000, 0.5}};
  for (int i = 0; i < 24; ++i) {
    scene.push_back({random_vector() * 3 + Vector{0, 0, 8}, 0.4 + i % 4 * 0.2, i % 3 * 0.25});
  }

  double total = 0;
  for (int sample = 0; sample < rounds * image_size * image_size; ++sample) {
    const double x = sample % image_size * (1.0 / image_size) - 0.5;
    const double y = sample / image_size % image_size * (1.0 / image_size) - 0.5;
    total += light(scene, {0, 0, 0}, unit({x, y, 1}), 0);
  }
  printf("%.6f\n", total);
}
