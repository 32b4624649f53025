// The skin rule written plainly on Embree 3 or 4: the rival that Muslin's check is timed against.
// Reads the file that peer.rs writes, and prints the faults plus the contacts over all its poses.

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

struct Vec {
  float x, y, z;
  Vec operator+(Vec o) const { return {x + o.x, y + o.y, z + o.z}; }
  Vec operator-(Vec o) const { return {x - o.x, y - o.y, z - o.z}; }
  Vec operator*(float s) const { return {x * s, y * s, z * s}; }
};
float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
Vec cross(Vec a, Vec b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
Vec unit(Vec v) { return v * (1 / std::sqrt(std::max(dot(v, v), 1e-37f))); }

struct Matrix { Vec x, y, z, shift; };
struct Influence { uint32_t point, joint; float weight; };
struct Triangle { uint32_t a, b, c; };

template <class T> std::vector<T> readList(FILE *file) {
  uint32_t count = 0;
  if (fread(&count, sizeof count, 1, file) != 1) exit(2);
  std::vector<T> list(count);
  if (fread(list.data(), sizeof(T), count, file) != count) exit(2);
  return list;
}

// Skinned triangles in a dynamic scene that is refitted for each pose.
struct Surface {
  std::vector<Vec> rest, posed;
  std::vector<Influence> influences;
  std::vector<Triangle> triangles;
  RTCScene scene;
  RTCGeometry geometry;

  Surface(FILE *file, RTCDevice device)
      : rest(readList<Vec>(file)), posed(rest.size() + 1),  // Embree reads past the last point.
        influences(readList<Influence>(file)), triangles(readList<Triangle>(file)),
        scene(rtcNewScene(device)), geometry(rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE)) {
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_DYNAMIC);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_LOW);
    rtcSetGeometryBuildQuality(geometry, RTC_BUILD_QUALITY_REFIT);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, posed.data(),
                               0, sizeof(Vec), rest.size());
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                               triangles.data(), 0, sizeof(Triangle), triangles.size());
    rtcAttachGeometry(scene, geometry);
  }

  void pose(const std::vector<Matrix> &palette) {
    std::fill(posed.begin(), posed.end(), Vec{0, 0, 0});
    for (const Influence &i : influences) {
      const Matrix &m = palette[i.joint];
      const Vec p = rest[i.point];
      posed[i.point] = posed[i.point] + (m.x * p.x + m.y * p.y + m.z * p.z + m.shift) * i.weight;
    }
    rtcUpdateGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0);
    rtcCommitGeometry(geometry);
    rtcCommitScene(scene);
  }
};

RTCRay ray(Vec from, Vec along, float reach) {
  return {from.x, from.y, from.z, 0, along.x, along.y, along.z, 0, reach, ~0u, 0, 0};
}

#if RTC_VERSION_MAJOR >= 4
void intersect(RTCScene scene, RTCRayHit *query) { rtcIntersect1(scene, query); }
void occlude(RTCScene scene, RTCRay *query) { rtcOccluded1(scene, query); }
#else
void intersect(RTCScene scene, RTCRayHit *query) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcIntersect1(scene, &context, query);
}
void occlude(RTCScene scene, RTCRay *query) {
  RTCIntersectContext context;
  rtcInitIntersectContext(&context);
  rtcOccluded1(scene, &context, query);
}
#endif

bool meets(const Surface &surface, Vec from, Vec along, float reach) {
  RTCRay query = ray(from, along, reach);
  occlude(surface.scene, &query);
  return query.tfar < 0;
}

float distanceTo(Vec p, Vec a, Vec b, Vec c) {
  const Vec normal = cross(b - a, c - a), corners[] = {a, b, c, a};
  bool isOver = true;
  float toEdge = INFINITY;
  for (int i = 0; i < 3; i++) {
    const Vec edge = corners[i + 1] - corners[i], offset = p - corners[i];
    isOver &= dot(cross(edge, offset), normal) > 0;
    const Vec away = offset - edge * std::clamp(dot(offset, edge) / dot(edge, edge), 0.f, 1.f);
    toEdge = std::min(toEdge, dot(away, away));
  }
  return isOver ? std::fabs(dot(p - a, unit(normal))) : std::sqrt(toEdge);
}

bool shrinkToTriangle(RTCPointQueryFunctionArguments *args) {
  const Surface &worn = *static_cast<const Surface *>(args->userPtr);
  const Triangle t = worn.triangles[args->primID];
  RTCPointQuery &query = *args->query;
  const float distance =
      distanceTo({query.x, query.y, query.z}, worn.posed[t.a], worn.posed[t.b], worn.posed[t.c]);
  if (!(distance < query.radius)) return false;
  query.radius = distance;
  return true;
}

bool isPastLimit(const Surface &skin, Surface &worn, Vec p, Vec normal, float mm) {
  RTCRayHit behind{ray(p, normal * -1, 100 * mm), {}};
  behind.hit.geomID = RTC_INVALID_GEOMETRY_ID;
  intersect(worn.scene, &behind);
  const float lift = 0.1f * mm, back = behind.ray.tfar;
  if (behind.hit.geomID == RTC_INVALID_GEOMETRY_ID) return false;
  if (meets(skin, p - normal * lift, normal * -1, 2 * back - lift)) return false;

  const Vec from = p + normal * lift;
  auto isBlocked = [&](Vec along, float reach) {
    return meets(worn, from, along, reach) || meets(skin, from, along, reach);
  };
  if (isBlocked(normal, INFINITY)) {
    if (isBlocked(normal, 20 * mm)) return false;
    const Vec u = unit(cross(normal, std::fabs(normal.y) >= 0.9f ? Vec{1, 0, 0} : Vec{0, 1, 0}));
    const Vec v = cross(normal, u);
    bool shows = false;
    for (int sixth = 0; sixth < 6 && !shows; sixth++) {
      const float angle = sixth * float(M_PI) / 3;
      shows = !isBlocked(unit(normal + u * std::cos(angle) + v * std::sin(angle)), INFINITY);
    }
    if (!shows) return false;
  }

  RTCPointQuery nearest{p.x, p.y, p.z, 0, back};
  RTCPointQueryContext context;
  rtcInitPointQueryContext(&context);
  rtcPointQuery(worn.scene, &nearest, &context, shrinkToTriangle, &worn);
  return nearest.radius > 4 * mm;
}

}  // namespace

int main(int argc, char **argv) {
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : nullptr;
  if (!file) return 2;
  RTCDevice device = rtcNewDevice("threads=1");
  const float mm = readList<float>(file)[0] / 1000;
  Surface skin(file, device), worn(file, device);
  std::vector<Vec> normals(skin.rest.size());
  uint64_t count = 0;
  for (uint32_t poses = readList<uint32_t>(file)[0]; poses > 0; poses--) {
    skin.pose(readList<Matrix>(file));
    worn.pose(readList<Matrix>(file));
    std::fill(normals.begin(), normals.end(), Vec{0, 0, 0});
    for (const Triangle &t : skin.triangles) {
      const Vec normal = cross(skin.posed[t.b] - skin.posed[t.a], skin.posed[t.c] - skin.posed[t.a]);
      for (uint32_t corner : {t.a, t.b, t.c}) normals[corner] = normals[corner] + normal;
    }
    for (size_t point = 0; point < normals.size(); point++)
      count += isPastLimit(skin, worn, skin.posed[point], unit(normals[point]), mm);
  }
  printf("%llu\n", static_cast<unsigned long long>(count));
}
