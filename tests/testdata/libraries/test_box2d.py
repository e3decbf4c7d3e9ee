import unittest

import box2d as b2


def add(world, height, kind):
    definition, shape = b2.b2BodyDef(), b2.b2PolygonShape()
    definition.type = kind
    definition.position.Set(0, height)
    shape.Set([b2.b2Vec2(x, y) for x in (-1, 1) for y in (-1, 1)])
    body = world.CreateBody(definition)
    body.CreateFixture(shape, 1)
    return body


class World(unittest.TestCase):
    def test_a_box_lands(self):
        class Listener(b2.b2ContactListener):
            def BeginContact(self, contact):
                touching.append(contact.IsTouching())

        world, touching = b2.b2World(b2.b2Vec2(0, -10)), []
        world.SetContactListener(Listener())
        add(world, 0, b2.b2_staticBody)
        box = add(world, 5, b2.b2_dynamicBody)
        for _ in range(120):
            world.Step(1 / 60, 6, 2)
            world.ClearForces()
        self.assertAlmostEqual(box.GetPosition().y, 2, delta=0.05)
        self.assertEqual(touching, [True])
        world.DestroyBody(box)
        self.assertRaisesRegex(ValueError, "no longer valid", box.GetPosition)
        self.assertEqual(world.GetBodyCount(), 1)
