from . import sim as sim
from .analysis import Analysis as Analysis
from .analysis import analyze as analyze
from .analysis import independence_number as independence_number
from .analysis import maximum_acyclic_subgraph as maximum_acyclic_subgraph
from .analysis import weak_domination_number as weak_domination_number
from .budget import Budget as Budget
from .certificates import check_certificate as check_certificate
from .errors import FbtoolError as FbtoolError
from .evaluation import evaluate as evaluate
from .families import generate as generate
from .graph import FeedbackGraph as FeedbackGraph
from .improvement import improve as improve
from .io import read_graph as read_graph
from .io import write_graph as write_graph
from .learners.agent import Agent as Agent
from .learners.agent import learner as learner
from .learners.agent import load_learner as load_learner
from .learners.agent_state import Decision as Decision
from .subgraphs import check_subgraph as check_subgraph
from .subgraphs import preserving_subgraphs as preserving_subgraphs
from .whatif import what_if as what_if

__version__: str
