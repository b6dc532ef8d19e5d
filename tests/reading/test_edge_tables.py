"""Edge tables as people type and save them: each is read right, or refused with its cause."""

from io import BytesIO
from itertools import permutations

import pytest

from fbtool.errors import FbtoolError
from fbtool.graph import FeedbackGraph
from fbtool.io import read_graph

SPAM = FeedbackGraph.from_edges([("check", "check"), ("check", "pass")])
STAR = FeedbackGraph.from_edges([(1, 1), (1, 2), (1, 3)])


def read(text, **options):
    return read_graph(BytesIO(text.encode() if isinstance(text, str) else text), **options)


def edges(spec):
    return {tuple(edge.split(">")) for edge in spec.split("|") if edge}


@pytest.mark.parametrize(
    "text",
    [
        "  check   check  \n\n\tcheck\tpass",
        "check\t\tcheck\ncheck\t\tpass\n",
        "check\xa0check\ncheck\u3000pass\u200b\n",
        "check ,\tcheck\ncheck,\tpass\n",
        "check,check,\ncheck,pass,\n,,\n",
        '"check","check"\n"",""\n"check" , " pass "\n',
        "check|check\ncheck|pass\n",
        "```csv\nsource,target\ncheck,check\ncheck,pass\n```\n",
        "check → check\npass <- check\n",
        '"check"->"check"\n"check"→"pass"\n',
        "check: check pass\n",
        "check: check, pass\npass:\n",
        '% a comment, with "one quote\ncheck check # it\'s "fine\n  # more\ncheck pass\n\x1a',
        "check check 0,5\ncheck pass 1,5\n",
        "check check 2\ncheck pass\n",
        "check check {'a': 'b, c'}\ncheck pass {}\n",
        "check,check,own\ncheck,pass,side\n",
        "| from | to |\n|---|---|\n| check | check |\n| check | pass |\n",
        "\r\nFrom  To\r\n----  --\r\ncheck check\r\ncheck pass\r\n".encode("utf-16"),
        "  source target\n0  check  check\n1  check   pass\n",
        '"V1" "V2"\n"1" "check" "check"\n"2" "check" "pass"\n',
        "Column1,Column2\ncheck,check\ncheck,pass\n",
        "Ziel;Quelle\ncheck;check\npass;check\n",
        "check\u200e check\ncheck pass\n",
        "source relation target\ncheck sees check\ncheck sees pass\n",
        "row source target\n1 check check\n2 check pass\n",
        "sep=;\nsource;target\ncheck;check\ncheck;pass\n",
        "SOURCE TARGET\ncheck check\ncheck pass\n",
        "Target node,Source node\ncheck,check\npass,check\n",
        "# target source\ncheck check\npass check\n",
        "Spam filter\nsource target\ncheck check\ncheck pass\n",
        "Edges from one to another\nsource target\ncheck check\ncheck pass\n",
        "Spam, filtered\nsource target\ncheck check\ncheck pass\n",
        "Report,\nExported,today\n,\nsource,target\ncheck,check\ncheck,pass\n",
        ",source,target\n0,check,check\n1,check,pass\n",
        ",0,1\n0,check,check\n1,check,pass\n",
        '"","played","seen"\n"1","check","check"\n"2","check","pass"\n',
        '"from" "to"\n"1" "check" "check"\n"2" "check" "pass"\n',
        "played,seen,count\ncheck,check,4\ncheck,pass,7\n",
        'source,target,note\ncheck,check,"one\n# two, ""three"""\ncheck,pass,\n',
        "source,target\ncheck,check,0.5\ncheck,pass,2\n",
        "source,target,type\ncheck,check,own\ncheck,pass,\n",
    ],
)
def test_spam_filter(text):
    assert read(text).graph == SPAM


@pytest.mark.parametrize(
    "text",
    [
        "u v\n1 1\n1 2\n1 3\n",
        "Edges\n1 1\n1 2\n1 3\n",
        "A revealing action\n1 1\n1 2\n1 3\n",
        "A revealing action\n\nplayed,seen\n1,1\n1,2\n1,3\n",
        "id,played,seen\n0,1,1\n1,1,2\n2,1,3\n",
        "1 1\t5\n1 2\t7\n1 3\t9\n",
        "1 1 5\n1 2 7\n1 3 9\n",
        "1\n2\n3\n1 1\n1 2\n1 3\n",
        "# Nodes: 3 Edges: 3\r\n# FromNodeId\tToNodeId\r\n1\t1\r\n1\t2\r\n1\t3\r\n",
    ],
)
def test_numbered_star(text):
    assert read(text).graph == STAR


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a b\nc c\nc d\n", "a>b|c>c|c>d"),
        ("n0 n1\nn2 n2\n", "n0>n1|n2>n2"),
        ("ann bob\ncat dan\n", "ann>bob|cat>dan"),
        ("doctor -> nurse\nann -> ann\n", "doctor>nurse|ann>ann"),
        ("V1,V2\nV2,V3\n", "V1>V2|V2>V3"),
        ("4 -> 2\n2 -> 2\n4 -> 3\n", "4>2|2>2|4>3"),
        ("u,v\nw,x\n", "u>v|w>x"),
        ("0,1\n2,3\n", "0>1|2>3"),
        ("1 2 5\n2 3 8\n", "1>2|2>3"),
        ("a #b\na a\n", "a>#b|a>a"),
        ("C#,C\nC,C#\n", "C#>C|C>C#"),
        ("GO:1 GO:2\nGO:2 GO:3\n", "GO:1>GO:2|GO:2>GO:3"),
        ("u v\nv w\n", "u>v|v>w"),
        ("hub x\n1 2\n1 hub\n", "hub>x|1>2|1>hub"),
        ("source a\na target\nsource target\n", "source>a|a>target|source>target"),
        ("0 0\n0 1\n", "0>0|0>1"),
        ("a b 0\nb c 2.5\n", "a>b|b>c"),
        ("3 0 3\n1 3 4\n2 3 2\n1 0 2\n3 3 1\n", "3>0|1>3|2>3|1>0|3>3"),
        ("a b 1\nb c -1\n", "a>b|b>c"),
        ("x x'\nx' x\n", "x>x'|x'>x"),
        ("2 1 1\n1 1 1\n", "2>1|1>1"),
        ("1 2 1\n2 3 1\n", "1>2|2>3"),
        ("a <-> b\nb -- c\nc --> d\n", "a>b|b>a|b>c|c>b|c>d"),
        ("low price -> high price\n", "low price>high price"),
        ("Lee, J;Kim, A\nKim, A;Kim, A\n", "Lee, J>Kim, A|Kim, A>Kim, A"),
        ('5" disk,a\na,a\n', '5" disk>a|a>a'),
        ("cafe\u0301 caf\xe9\n", "café>café"),
        ('"1" 1\n1 01\n', "1>1|1>01"),
        ("source,target,directed\na,b,FALSE\nb,c,TRUE\n", "a>b|b>a|b>c"),
        ("# Undirected graph: g.txt\n# Nodes: 2 Edges: 1\n5\t7\n", "5>7|7>5"),
    ],
)
def test_edges(text, expected):
    assert set(read(text).graph.edges()) == edges(expected)


@pytest.mark.parametrize(
    ("text", "complaint", "options", "expected"),
    [
        ("played,seen\nx,x\nx,y\n", "line 1 .*header=True", {"header": True}, "x>x|x>y"),
        ("Spam filter\nx x\nx y\n", "header=False", {"header": False}, "Spam>filter|x>x|x>y"),
        ("Title\nplayed,seen\nx,x\n", "line 1 .*title", {"header": True}, "x>x"),
        ("idle\nx x\nx y\n", "title with #, or give header=False", {"header": False}, "x>x|x>y"),
        ("0,1\nx,x\nx,y\n", "header=True", {"header": True}, "x>x|x>y"),
        ("3 2\n0 1\n1 2\n", "graph's size", {"header": True}, "0>1|1>2"),
        ("3 2\n1 2\n2 3\n", "graph's size", {"header": True}, "1>2|2>3"),
        ("0,1\n5,6\n6,5\n", "header=True", {"header": True}, "5>6|6>5"),
        ("from to\nto from\n", "labels further down", {"header": False}, "from>to|to>from"),
        ("0 1 2\n1 2 0\n2 1 0\n", "format=", {"format": "edges"}, "0>1|1>2|2>1"),
        ("1 2 3\n2\n3\n", "adjacency-list", {"format": "adjacency-list"}, "1>2|1>3"),
        ("a,b,c\nb,a,c\n", "adjacency-list", {"format": "adjacency-list"}, "a>b|a>c|b>a|b>c"),
        ("a b friend\nb a foe\n", "in quotes", {"format": "edges"}, "a>b|b>a"),
        ("1 : 2\n2 : 2\n3 3 3\n2 : 2\n", "line 1", {"delimiter": ":"}, "1>2|2>2"),
        ("1 - 2\n3 - 4\n", "`delimiter`", {"delimiter": "-"}, "1>2|3>4"),
        ("a::b\nb::b\n", "`delimiter`", {"delimiter": "::"}, "a>b|b>b"),
        ("0,5 0,5\n0,5 2,7\n", "comma", {"delimiter": "space"}, "0,5>0,5|0,5>2,7"),
        ("0.1 0.1\n0.1 0.2\n", "format='edges'", {"format": "edges"}, "0.1>0.1|0.1>0.2"),
        ("0 1 2\n1 3 4\n", "adjacency-list", {"format": "adjacency-list"}, "0>1|0>2|1>3|1>4"),
        ("1 0\n0 1\n", "format='matrix'", {"format": "matrix"}, "0>0|1>1"),
        ("0 1 1\n1 0 1\n", "format='edges'", {"columns": (2, 3)}, "1>1|0>1"),
        ("1 1\n0 0\n", "format='edges'", {"format": "edges"}, "1>1|0>0"),
        (b"\x81\x40a b\n".replace(b"@", b"\x8d"), "encoding", {"encoding": "cp1251"}, "ЃЌa>b"),
        ("a b\n".encode("utf-16-le"), "NUL.*encoding", {"encoding": "utf-16-le"}, "a>b"),
    ],
)
def test_a_doubt_names_the_option_that_settles_it(text, complaint, options, expected):
    with pytest.raises(FbtoolError, match=complaint):
        read(text)
    assert set(read(text, **options).graph.edges()) == edges(expected)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("source,target\n", "no nodes"),
        ("a,b,1\nb,,2\n", "line 2 .* no target"),
        ("source\ttarget\na\tb\n\tc\n", "line 3 .* no source"),
        ('a a\n"a b\nb b\n', "line 2 opens a quote"),
        ('a a\na " "\n', "blank"),
        ("low price low price\nlow price high price\n", "in quotes"),
        ("source,target\na,b\nLee, J,b\n", "line 3"),
        ("a,b\nb,a\nb c\n", "line 3 stands alone"),
        ("a b\nb a\nb,c\n", "line 3 holds a comma"),
        ("a b\nb a\nb->c\n", "line 3 holds an arrow"),
        ("a,b;\nb,a;\n", "holds a comma or a semicolon"),
        ("(1, 2)\n(2, 1)\n", "bracket"),
        ("a -> b -> c\n", "several arrows"),
        ("a -> b, c\n", "comma"),
        ("a -> b 0.5\n", "weight"),
        ("source,weight\n1,0.5\n2,1.5\n", "name them source and target"),
        ("1 pp 2\n2 pp 3\n", r"columns=\(1, 3\)"),
        ("0,5,6\n1,6,7\n2,7,5\n3,5,5\n", r"columns=\(2, 3\)"),
        ("0 0 0 1 2\n0 1 2 1 2\n", "sources above targets"),
        ("Id,Label,group\na,Ann,0\nb,Bob,1\n", "leaves open which columns"),
        ("SUID,interaction,name\n72,pp,a (pp) b\n", "line 1"),
        ("SUID,interaction,score\n72,pp,1\n73,pp,2\n", "name them source and target"),
        ('"source,target"\n"a,b"\n"b,c"\n', "whole edge in one cell"),
        ("{1, 2}\n{2, 3}\n", "bracket"),
        ("A = [1 0;0 1]", "bracket"),
        ("a: [b]\nb: []\n", "bracket"),
        ("a: b\nb: -\n", "line 2 is .* a bare sign"),
        ("a: b\nb: none\n", "may mean no node"),
        ("- a -> b\n- b -> c\n", "bullet"),
        ("1) a -> b\n2) b -> c\n", "bullet"),
        ("a -> b and c\nb -> c\nc -> a\n", "line 1 .*several targets"),
        ("source;target\na;b,c\nb;c\nc;a\n", "line 2 .*several targets"),
        ("a,b #note\nb,a\n", "line 1 .*comment"),
        ("a -> b % note\nb -> a\n", "line 1 .*comment"),
        ("a b\nb a\n// note\n", "line 3 is a comment"),
        ("1:2 3\n2:3\n", "space after each colon"),
        ("0\t1\n2\t2\n2\t5\n5\t5\n", "line 1 .*header=True"),
        ("4\t4\n2\t4\n1\t3\n2\t4\n1\t3\n", "METIS"),
        ("4 4 0\n2 3\n1 3\n1 2 4\n3\n", "METIS"),
        ("3 2 1\n2 7\n1 7 3 9\n2 9\n", "METIS"),
        ("a 1\n1 b\nSum 2\n", "line 3 .* total"),
        ("a b 1\nb c inf\nc d 2\n", "line 2 .* no edge"),
        ("a,b,TRUE\nb,c,FALSE\nc,d,TRUE\n", "line 2 .* no edge"),
        ("a,a,2.5\na,b,3\nb,a,0\nb,b,4\n", "line 3 .* no edge"),
        ("a b +1\nb c +1\na b -1\n", "line 3 .* no edge"),
        ("'a' b\nb a\n", "one node"),
        ("１,1\n1,2\n", "one node"),
        ("0 3 3\n1 3 2\n2 2 4\n3 1 3\n4 1 1\n", r"columns=\(2, 3\)"),
        ("1 2\n2 3\nEOF\n", "line 3 .* footer"),
        ("a #b\n#b a\n", "line 2 reads as a comment"),
        (",1,5\n1,2,7\n2,3,9\n3,1,12\n", "line 1 .* no source; if it is a header"),
        ("0,a,b\n1,b,c\n", "line 1"),
        ("time,who,whom\n5,1,2\n5,2,1\n", "name them source and target"),
        ("from to\n0 7 8\n1 8 9\n", "one column too few"),
        ("0 0 1 2 3\n", "adjacency-list"),
        ("Figure 1\n1 1\n1 2\n", "line 1 .*title"),
        ("Spam check\n\ncheck check\ncheck pass\n", "line 1 .*title"),
        ("played,seen\nn0,n1\nn2,n3\n", "line 1 .*header"),
        ("source,target\na,b\n#N/A,b\n", "line 3 is a spreadsheet's error"),
        ("1 2 2 3 3 1\n", "several edges"),
        ("sep=;\ncheck;check\ncheck;pass\n", "line 1 .*title"),
        ("graph TD\nA --> B\nB --> C\n", "line 1"),
        ("3\n0 1\n1 2\n", "graph's size"),
    ],
)
def test_refusal(text, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text)


@pytest.mark.parametrize("last", ["7 8 9", "7 8 x", "7,8", "7 8 9 10"])
def test_an_odd_row_is_found_far_below_the_head(last):
    text = "".join(f"{row} {row + 1}\n" for row in range(50_000)) + last
    with pytest.raises(FbtoolError, match="line 50001"):
        read(text)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Title\nid,seen,played\n7,check,check\n9,pass,check\n", ("played", "Seen")),
        ("id,seen,played\n7,check,check\n9,pass,check\n", [3, 2]),
        ("check x check\npass y check\n", (3, 1)),
        ("source,target,a,b\nx,y,check,check\nx,z,check,pass\n", ("a", 4)),
    ],
)
def test_columns(text, columns):
    assert read(text, columns=columns).graph == SPAM


@pytest.mark.parametrize(
    ("text", "columns", "complaint"),
    [
        ("a b\n", (0, 1), "counted from 1"),
        ("a b\n", "ab", "counted from 1"),
        ("a b\n", (1, 3), "of the 2 columns"),
        ("a b\n", (1, 1), "two different"),
        ("u,v\n1,2\n", ("u", "w"), "no header names"),
        ("p td 2 1\n1 2\n", (2, 1), "for tables of edges"),
    ],
)
def test_bad_columns(text, columns, complaint):
    with pytest.raises(FbtoolError, match=complaint):
        read(text, columns=columns)


@pytest.mark.parametrize("size", ["500", "500 200"])
def test_a_size_above_a_long_list_that_leaves_nodes_out(size):
    with pytest.raises(FbtoolError, match="graph's size"):
        read(size + "".join(f"\n{row} {row + 1}" for row in range(200)))


def test_a_header_of_unknown_names_above_a_long_list_of_names():
    names = ["".join(letters) for letters in permutations("abcdef")]
    rows = [f"{name},{names[at - 360]}" for at, name in enumerate(names)]
    assert read("\n".join(rows)).graph.node_count == len(names)
    with pytest.raises(FbtoolError, match="header=True"):
        read("\n".join(["played,seen", *rows]))


@pytest.mark.parametrize(
    "header",
    ["parent,child", "lender,borrower", "Cook,Guest", "host_a,host_b", "u,v", "wer,wen_2"],
)
def test_new_words_above_a_comma_separated_table_are_in_doubt(header):
    with pytest.raises(FbtoolError, match="header=True"):
        read(f"{header}\nann,bob\ncat,dan\n")


def test_a_first_edge_that_touches_no_other_is_pointed_out():
    assert "not as a header" in read("doctor nurse\ncat dan\n").notes[0]


@pytest.mark.parametrize("separator", " \t,")
@pytest.mark.parametrize("first", ["medic nurse", "doctor nurse", "Medic NURSE", "wer wen"])
def test_the_spelling_of_a_first_row_does_not_decide(separator, first):
    triangle = "ann bo\nbo cy\ncy ann\n"
    with pytest.raises(FbtoolError, match=r"line 1 .*header=True or header=False"):
        read(f"{first}\n{triangle}".replace(" ", separator))
    linked = f"{first}\n{triangle}cy {first.split()[1]}\n"
    assert read(linked.replace(" ", separator)).graph.edge_count == 5


def test_a_comment_that_says_undirected_is_pointed_out():
    assert "`undirected`" in read("# undirected\na b\n").notes[0]
    assert not read("# undirected\na b\n", undirected=True).notes


def test_a_long_regular_adjacency_list_is_not_taken_for_weights():
    text = "".join(f"{row} {(row + 1) % 500} {(row + 250) % 500}\n" for row in range(500))
    with pytest.raises(FbtoolError, match="format adjacency-list"):
        read(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("labels", [("é", "è"), ("café", "thé"), ("Größe", "“año”"), ("€", "ÿ")])
def test_encodings(encoding, labels):
    reading = read(" ".join(labels).encode(encoding))
    assert reading.graph.labels == labels
    assert bool(reading.notes) == (encoding == "cp1252")


def test_what_was_left_out_is_said():
    reading = read("# by me\nMy graph\nFrom,To,Weight\na,A,1\na,A,2\nc,,\n#d,a,1\n")
    assert reading.description == "directed edge list, comma-separated, with a header"
    assert reading.extras == ("comments", "a title", "column names", "extra columns")
    for said in ("My graph", "Weight", "a and A", "line 7 as a comment"):
        assert said in " ".join(reading.notes)


def test_a_plain_list_has_nothing_to_say():
    reading = read("a b\nc\n", undirected=True, self_loops=True)
    assert (reading.description, reading.notes, reading.extras) == ("undirected edge list", (), ())
    assert set(reading.graph.edges()) == edges("a>b|b>a|a>a|b>b|c>c")
