// tinyobjloader: read a generated Wavefront mesh with its materials, and triangulate it.
#define TINYOBJLOADER_IMPLEMENTATION
#include <cstdio>
#include <random>
#include <tiny_obj_loader.h>

static std::string number(std::mt19937 &random)
{
    return " " + std::to_string(int(random() % 200) - 100) + "." + std::to_string(random() % 10000);
}

int main(int argc, char **argv)
{
    std::mt19937 random(argc > 1 ? std::atoi(argv[1]) : 1);
    std::string mesh = "mtllib scene.mtl\n", materials;
    for (int group = 0; group < 300; group++) {
        std::string name = "part" + std::to_string(group);
        materials += "newmtl " + name + "\nKd" + number(random) + number(random) + number(random) +
                     "\nillum 2\nmap_Kd -s 1 1 1 wood.png\n";
        mesh += "g " + name + "\nusemtl " + name + "\ns 1\n";
        for (int i = 0; i < 40; i++)
            mesh += "v" + number(random) + number(random) + number(random) + "\nvn 0 0 1\nvt 0.5 0.25\n";
        for (int face = 0; face < 30; face++) {
            mesh += "f";
            for (int corner = 0; corner < 3 + face % 4; corner++)
                mesh += " " + std::to_string(group * 40 + face + corner + 1) + "/-1/-2";
            mesh += "\n";
        }
    }
    size_t sum = 0;
    for (int round = 0; round < 4; round++) {
        tinyobj::ObjReader reader;
        reader.ParseFromString(mesh, materials);
        for (const auto &shape : reader.GetShapes())
            sum += shape.mesh.indices.size() + reader.GetMaterials().size();
    }
    std::printf("%zu\n", sum);
}
