import pytest

BODY = "p1,1.5,20,3\np2,2.5,31,4\np3,4,27,8\n"
IMPORT_IDS = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in range(4)) + "\n"


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("Pig,Size,,Feed\n,tall,long,wet\n", ["Pig", "Size tall", "Size long", "Feed wet"]),
        (",Size,,Feed\nPig,tall,long,wet\n", ["Pig", "Size tall", "Size long", "Feed wet"]),
        (
            "Pig,Size,Size,Feed\n,height,length,water\n",
            ["Pig", "Size height", "Size length", "Feed water"],
        ),
        ("Pig,Size,,Age\n,height,length,\n", ["Pig", "Size height", "Size length", "Age"]),
        (
            "Farm report\n\nPig,Size,,Age\n,height,length,\n",
            ["Pig", "Size height", "Size length", "Age"],
        ),
        ("Pig,Mass,,Age\n,2019,2020,\n", ["Pig", "Mass 2019", "Mass 2020", "Age"]),
        (
            "Pig,Leg,,\n,front,,back\n,left,right,left\n",
            ["Pig", "Leg front left", "Leg front right", "Leg back left"],
        ),
        (
            "V1,Q1,Q2,Q3\nWho?,How tall?,How old?,How many?\n",
            ["V1 Who?", "Q1 How tall?", "Q2 How old?", "Q3 How many?"],
        ),
        (
            f"Id,Q1,Q2,Q3\nWho?,How tall?,Why?,Why?\n{IMPORT_IDS}",
            ["Who?", "How tall?", "Q2 Why?", "Q3 Why?"],
        ),
        (",u,u,v\n,x,y,x\nPig,,,\n", ["Pig", "u x", "u y", "v x"]),
        (",,Farm report,\nPig,a,b,c\n", ["Pig", "a", "b", "c"]),
        ("Farm report,,,Printed: 2024-01-31\nPig,a,b,c\n", ["Pig", "a", "b", "c"]),
        ("country,2018,2019,2020\n", ["country", "2018", "2019", "2020"]),
        ("gene,1,2,3\n", ["gene", "1", "2", "3"]),
    ],
)
def test_header_rows_are_joined_and_titles_are_not(load, top, names):
    frame = load(top + BODY).frame
    assert (frame.columns, frame.height) == (names, 3)


def test_tick_boxes_are_named_by_their_question(load):
    text = "Id,Pets?,,Why?\n,Cat,Dog,Open-Ended Response\n11,Cat,,fun\n12,,Dog,\n13,Cat,Dog,love\n"
    frame = load(text).frame
    assert (frame.columns, frame.height) == (["Id", "Pets? Cat", "Pets? Dog", "Why?"], 3)


@pytest.mark.parametrize(
    "text",
    [
        "1,img0.png,cat,2.5\n2,img1.png,cat,3.5\n3,img2.png,dog,1.5\n",
        "Ann,34,1.62\nBob,51,1.80\nCy,28,1.75\n",
        "p1,?,3.5\np2,4,2.5\np3,6,1.5\n",
        "2024-01-01,5.5,a\n2024-01-02,6.5,a\n2024-01-03,1.5,b\n",
        "e,x,s,n\ne,b,y,n\np,x,s,w\np,b,s,w\n",
    ],
)
def test_a_file_without_a_header_loses_no_row(load, text):
    frame = load(text).frame
    assert (frame.columns[0], frame.height) == ("x0", text.count("\n"))
