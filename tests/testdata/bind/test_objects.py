import copy
import gc
import inspect
import pickle
import weakref

import objects
from objects import Account, Car, Engine, Vec
from support import Case


class Counted(Case):
    def tearDown(self):
        gc.collect()
        self.assertEqual(objects.alive(), 0)


class Members(Counted):
    def test_methods_and_fields(self):
        v = Vec(y=2)
        v.x = 1
        self.assertEqual((v.dot(other=Vec(3, 4)), Vec.unit().x, objects.length2(), objects.length2(v)), (11, 1, 25, 5))
        self.assertIs(v.clear(), v)
        self.assertEqual(
            (str(inspect.signature(Vec)), Vec.__doc__, Vec.__module__), ("(x=0.0, y=0.0)", "A vector.", "objects")
        )
        with self.fails(TypeError, "Vec.x: expected float"):
            v.x = None

    def test_nested_and_static(self):
        self.assertEqual((Account.Entry(amount=3).amount, Account.kFee, Account("a").kind), (3, 5, Account.Kind.Cheque))
        Account.opened = 4
        self.assertEqual((objects.opened(), Account("a").opened), (4, 4))
        with self.fails(AttributeError):
            Account("a").owner = "b"
        self.assertFalse(hasattr(Account, "missing"))

    def test_defaults_from_class_scope(self):
        account = Account("a")
        self.assertEqual([account.charge(), account.charge(times=3), account.charge(1, 1, "")], [13, 18, 1])

    def test_const(self):
        account = Account("a")
        account.place().x = 2
        self.assertEqual((account.which(), account.fixed_place().x), ("mutable", 2))
        with self.fails(TypeError, "is const"):
            account.fixed_place().x = 3
        with self.fails(TypeError, "is const"):
            account.fixed_place().clear()

    def test_plain_struct(self):
        settings = objects.Settings(sizes=[1])
        settings.origin.x = 2
        twin = copy.deepcopy(settings)
        settings.sizes = []
        self.assertEqual((twin.name, twin.sizes, twin.origin.x), ("none", [1], 2))

    def test_template_instances(self):
        box = objects.TextBox()
        box.set("a")
        self.assertEqual((box.get(), objects.IntBox(value=3).get()), ("a", 3))

    def test_keys_above_a_class_on_one_line(self):
        self.assertEqual((objects.Sole().number, objects.Sole.number.__doc__), (1, None))
        self.assertFalse(hasattr(objects.Sole, "__copy__"))

    def test_alignment(self):
        self.assertTrue(all(made.is_aligned() for made in [objects.Aligned() for _ in range(8)]))


class Operators(Counted):
    def test_arithmetic(self):
        v = same = Vec(1, 2)
        v += -Vec(2, 2) + 2 * v * 2
        self.assertIs(v, same)
        self.assertEqual((str(v), v(2), bool(v), bool(Vec())), ("3,8", 14, True, False))
        with self.fails(TypeError, "unsupported operand"):
            v + 1

    def test_comparison(self):
        self.assertEqual(
            [Vec(1) == Vec(1), Vec(1) != Vec(1), Vec(1) < Vec(2), Vec(1) > Vec(2), Vec() == 0],
            [True, False, True, False, False],
        )
        self.assertEqual(len({Vec(1, 2), Vec(1, 2), Vec(2, 1)}), 2)

    def test_container(self):
        path = objects.Path()
        path.add(Vec(1))
        first, last, walk = path[0], path.last(), iter(path)
        for i in range(100):
            path.add(Vec(i))
        path[-1] = Vec(7)
        self.assertEqual((first.x, last.x, next(walk).x, len(path), list(path)[100].x), (1, 1, 1, 101, 7))
        path.first().x = 8
        self.assertEqual(path[0].x, 8)
        for index in [101, -102, 2**70]:
            with self.fails(IndexError):
                path[index]


class Initialisation(Counted):
    def test_never(self):
        blank = Account.__new__(Account)
        for use in [blank.which, lambda: blank.kind, lambda: objects.frozen(blank)]:
            with self.fails(TypeError, "not initialised"):
                use()
        with self.fails(ValueError, "no owner"):
            blank.__init__("")
        blank.__init__("a")
        self.assertEqual(blank.owner, "a")

    def test_twice(self):
        with self.fails(TypeError, "initialised already"):
            Account("a").__init__("b")

    def test_throwing_constructor(self):
        with self.fails(ValueError):
            Account("")

    def test_subclass(self):
        class Labelled(Vec):
            def __init__(self, label):
                super().__init__(3, 4)
                self.label = label

        made = Labelled("a")
        self.assertEqual((objects.length2(made), made.label), (25, "a"))
        for duplicate in [copy.copy, pickle.dumps]:
            with self.fails(TypeError):
                duplicate(made)

    def test_two_unrelated_bases(self):
        class Both(Vec, Engine):
            pass

        with self.fails(TypeError, "expected Engine"):
            Car(Both())

    def test_weak_reference(self):
        v = Vec()
        reference = weakref.ref(v)
        self.assertIs(reference(), v)
        del v
        self.assertIsNone(reference())


class Inheritance(Counted):
    def test_several_bases(self):
        square = objects.Square(3)
        square.name = "sq"
        self.assertEqual(
            (objects.area_of(square), objects.name_of(square), objects.name_of(), objects.name_of(None)),
            (9, "sq", "nobody", "nobody"),
        )

    def test_downcast(self):
        self.assertEqual(
            [shape.side for shape in [objects.make_square(4), objects.make_raw(), *objects.make_many(2)]], [4, 2, 2, 1]
        )
        self.assertIsNone(objects.make_square(0))

    def test_abstract(self):
        with self.fails(TypeError, "abstract"):
            objects.Shape()


class Ownership(Counted):
    def test_unique(self):
        for square in [objects.Square(2), objects.make_square(2)]:
            self.assertEqual(objects.consume(square), 4)
            with self.fails(ValueError, "given away"):
                square.area()

    def test_shared(self):
        head = objects.Node()
        head.next = objects.Node()
        tail = head.self().next
        self.assertEqual((tail, tail.next, objects.alive()), (head.next, None, 2))
        del head
        self.assertEqual(objects.alive(), 1)

    def test_borrowed_keeps_its_owner(self):
        place = Account("a").place()
        self.assertEqual((place.x, objects.alive()), (0, 1))

    def test_kept_arguments(self):
        car = Car(Engine(power=7))
        self.assertEqual(car.power(), 7)
        car.swap(Engine(power=8))
        twin = copy.copy(car)
        del car
        self.assertEqual(twin.power(), 8)

    def test_cycle_through_a_kept_argument(self):
        class Mine(Engine):
            pass

        engine = Mine()
        engine.car = Car(engine)

    def test_cycle_through_a_borrowed_member(self):
        account = type("Mine", (Account,), {})("a")
        account.home = account.place()
        self.assertEqual(objects.alive(), 1)

    def test_objects_that_point_to_each_other(self):
        first = objects.Link()
        first.next = objects.Link(first, 7)
        del first
        gc.collect()
        self.assertEqual([found for found in gc.get_objects() if type(found) is objects.Link], [])

    def test_destructor_finds_a_ring_whole(self):
        self.script(
            "import gc, objects\n"
            "first = objects.Link()\n"
            "first.next = objects.Link(first, 7)\n"
            "walker = type('Mine', (objects.Walker,), {})(first)\n"
            "walker.itself = walker\n"
            "del first, walker\n"
            "gc.collect()\n"
            "assert objects.last_walked == 7\n"
        )

    def test_long_chain(self):
        chain = None
        for _ in range(100_000):
            chain = objects.Chain(chain)
        self.assertFalse(chain.is_first())

    def test_views(self):
        tail = objects.Word("".join(["a", "b" * 40])).tail()
        self.assertEqual((tail.str(), objects.spell(tail), objects.spell("implicit")), ("b" * 40, "b" * 40, "implicit"))

    def test_data_ends_at_size(self):
        self.assertEqual(objects.Word("a\0b").data(), b"a\0b")

    def test_setters_keep_what_the_object_can_point_to(self):
        car = Car(Engine())
        car.fit(Engine(power=7))
        car.set_plate("".join(["A", "1" * 40]))
        self.assertEqual((objects.alive(), car.power(), car.plate()), (2, 7, "A" + "1" * 40))

    def test_takes(self):
        garage, engine = objects.Garage(), Engine()
        garage.adopt(engine)
        with self.fails(ValueError, "given away"):
            garage.adopt(engine)
        with self.fails(ValueError, "cannot be given away"):
            garage.adopt(garage.build())
        self.assertEqual(objects.alive(), 2)

    def test_unclear_ownership_is_not_bound(self):
        self.assertEqual([name for name in ["add", "create_spare"] if hasattr(objects.Garage, name)], [])

    def test_invalidation_by_key(self):
        garage = objects.Garage()
        engine = garage.build()
        garage.remove_dust()
        self.assertEqual(engine.power, 5)
        garage.scrap()
        with self.fails(ValueError, "no longer valid"):
            _ = engine.power

    def test_invalidation(self):
        garage = objects.Garage()
        engine = garage.build()
        car = Car(engine)
        with self.fails(ValueError, "uses a part of it"):
            garage.clear()
        del car
        garage.clear()
        with self.fails(ValueError, "no longer valid"):
            _ = engine.power
        self.assertEqual(garage.build().power, 5)
