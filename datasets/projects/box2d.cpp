// A heap of shapes, a bridge and a car on rough ground, with bullets and ray casts.
#include <box2d/box2d.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

static unsigned state;

static float between(float low, float high)
{
    state = state * 1664525 + 1013904223;
    return low + (high - low) * float(state >> 16) / 65536;
}

static b2Body *add_body(b2World &world, const b2Shape &shape, b2Vec2 place)
{
    b2BodyDef definition;
    definition.type = b2_dynamicBody;
    definition.position = place;
    b2Body *body = world.CreateBody(&definition);
    body->CreateFixture(&shape, 1);
    return body;
}

static b2Body *add_box(b2World &world, b2Vec2 place, float width, float height)
{
    b2PolygonShape shape;
    shape.SetAsBox(width / 2, height / 2);
    return add_body(world, shape, place);
}

static b2Body *add_ball(b2World &world, b2Vec2 place, float radius)
{
    b2CircleShape shape;
    shape.m_radius = radius;
    return add_body(world, shape, place);
}

static b2Body *add_ground(b2World &world)
{
    b2Vec2 points[41];
    for (int i = 0; i <= 40; i++)
        points[i].Set(40.0f - 2 * i, i % 40 ? between(-0.5f, 0) : 30);
    b2ChainShape shape;
    shape.CreateChain(points, 41, {41, 31}, {-41, 31});
    b2BodyDef definition;
    b2Body *ground = world.CreateBody(&definition);
    ground->CreateFixture(&shape, 0);
    return ground;
}

static void add_bridge(b2World &world, b2Body *ground, int planks)
{
    b2Body *previous = ground;
    for (int i = 0; i <= planks; i++) {
        b2Body *plank = i < planks ? add_box(world, {i + 0.5f, 5}, 1, 0.25f) : ground;
        b2RevoluteJointDef joint;
        joint.Initialize(previous, plank, {float(i), 5});
        world.CreateJoint(&joint);
        previous = plank;
    }
}

static void add_car(b2World &world, float x)
{
    b2Body *chassis = add_box(world, {x, 1.5f}, 3, 0.8f);
    for (float side : {-1.0f, 1.0f}) {
        b2Body *wheel = add_ball(world, {x + side, 0.7f}, 0.5f);
        b2WheelJointDef joint;
        joint.Initialize(chassis, wheel, wheel->GetPosition(), {0, 1});
        joint.enableMotor = true;
        joint.motorSpeed = -10;
        joint.maxMotorTorque = 20;
        b2LinearStiffness(joint.stiffness, joint.damping, 4, 0.7f, chassis, wheel);
        world.CreateJoint(&joint);
    }
}

struct Counter : b2RayCastCallback, b2ContactListener {
    int hits = 0, touches = 0;
    float ReportFixture(b2Fixture *, const b2Vec2 &, const b2Vec2 &, float fraction) override
    {
        hits++;
        return fraction;
    }
    void BeginContact(b2Contact *) override { touches++; }
};

int main(int, char **argv)
{
    int input = state = atoi(argv[1]);
    Counter counter;
    b2World world({0, -10});
    world.SetContactListener(&counter);
    add_bridge(world, add_ground(world), 12 + 4 * input);
    add_car(world, -30);
    for (int i = 0; i < 140; i++) {
        b2Vec2 place(-12 + 1.6f * (i % 14) + between(0, 0.3f), 7 + 1.6f * (i / 14));
        if (between(0, 8) < input + 1)
            add_ball(world, place, between(0.3f, 0.7f));
        else
            add_box(world, place, 1.2f, between(0.5f, 1.2f));
    }

    b2Body *bullet = nullptr;
    for (int step = 0; step < 420; step++) {
        if (step % 30 == 0) {
            if (bullet)
                world.DestroyBody(bullet);
            bullet = add_ball(world, {-30, between(3, 8)}, 0.25f);
            bullet->SetBullet(true);
            bullet->SetLinearVelocity({90, -8});
            printf("%d contacts, %d touches, %d hits\n", world.GetContactCount(), counter.touches, counter.hits);
        }
        world.Step(1.0f / 60, 8, 3);
        for (int ray = 0; ray < 20; ray++)
            world.RayCast(&counter, {0, 25}, {between(-30, 30), -1});
    }
}
