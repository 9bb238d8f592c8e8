"""Common names of people, in lower case and without accents.

Those that as often name a place, a month or a colour, such as Georgia and April, are left out.
"""

_GIVEN = """
aaron abdul abigail adam aditya adrian agnieszka ahmad ahmed aisha akira alan albert alberto
alejandro alessandro alex alexander alexandra alfie ali alice alicia alison amanda amelia amina amir
amit amy ana ananya anders andre andrea andreas andrew andrzej andy angela anil anita anja ann anna
anne anthony antoine antonio arjun arthur ashley astrid ayse barbara barry beatriz becky ben
benjamin bernard beth betty bilal bill bjorn bob brandon brenda brian bruce bruno callum camila
camille carl carla carlos carmen carol caroline catherine charles charlie chen chiara chidi chloe
chris christian christina christine christopher claire clara claudia colin connor craig cynthia dan
daniel daniela danielle darren dave david debbie deborah deepa deepak denise dennis derek diana
diane diego dmitri dominic donald donna doris dorothy douglas dylan ed eduardo edward elaine eleanor
elena elif elizabeth ella ellen emeka emily emma emre eric erik erin esther ethan eva eve evelyn
farah fatima felix femi fernando fiona francesca francesco francisco francois frank fred freya
gabriel gabriela gareth gary gemma geoff george gerald gillian giovanni giulia giuseppe gloria
gordon grace graham greg gregory greta hamza hana hannah hans harry haruto hassan heather helen
helena henrik henry hiroshi holly hugh hugo hussein ian ibrahim igor imran ines ingrid irene irina
isaac isabel isabella isabelle isla ivan jack jackie jacob jacqueline jacques jake james jamie jan
jane janet janice jason javier jean jeff jeffrey jennifer jenny jens jeremy jessica jill jim jing
joan joanna joanne joao joe johan johanna john jon jonas jonathan jorge jose joseph josh joshua
joyce juan judith judy julia julian julie jurgen justin karen karim karin karl katarzyna kate
katherine kathleen kathy katie keith kelly ken kenji kenneth kevin khalid kim kimberly klaus kofi
krzysztof kwame kyle lakshmi larry lars laura lauren layla leah lee leila lena leo leon li liam
linda lisa lorenzo louis louise luca lucas lucia lucy luis lukas luke magdalena malcolm manuel marc
marco marcus margaret maria mariam marie mario mark marta martha martin mary mateo matt matteo
matthew maya megan mehmet mei melanie melissa mia michael michelle miguel mike ming mohamed mohammad
mohammed monica muhammad mustafa nadia nancy naomi natalia natalie natasha nathan neha neil ngozi
niamh nicholas nick nicola nicolas nicole nigel nikhil nina noah nora olga oliver olivia omar oscar
owen pablo pamela paolo patricia patrick paul paula pawel pedro pete peter petra phil philip
philippe pierre piotr pooja priya rachel rafael rahul raj rajesh ramesh ravi raymond rebecca ricardo
richard rita rob robert roberto roger rohan ronald rosa roy ruth ryan sabine sally sam samantha
samir samuel sandra sanjay sara sarah scott sean sebastian sergei sergio sharon sheila shirley
silvia simon simone siobhan sofia sophia sophie stefan stephanie stephen steve steven stuart sue
sunil sunita suresh susan sven takashi tanya tara tariq teresa terry theo thomas tim timothy tina
tobias todd tom tomas tomasz tony tracy trevor tyler valerie vanessa vera victor vijay vikram
vincent vladimir walter wayne wei wendy william wolfgang xavier yasmin yuki yusuf zainab zoe
"""
_FAMILY = """
abdullah adams adeyemi allen alvarez anderson andersson bailey banerjee barnes bauer becker bell
bennett bianchi boateng brooks campbell carter castillo chan chang chaudhry cheng cho choi chowdhury
clark clarke cohen collins cooper costa cox cruz das davies davis demir diallo diaz dubois dupont
durand edwards esposito evans fernandes fernandez ferreira fischer fisher flores foster garcia gomez
gonzalez gupta gutierrez hall hansen harris harrison hernandez hoffmann huang hughes hussain ito
iyer jackson jansen jenkins jensen jimenez johansson johnson jones kapoor karlsson kato kaur kaya
khan kobayashi koch kumar larsen lefebvre leroy levy lewis lim lin liu lopez martinez mehta mendoza
mensah meyer miller mitchell moore morales moreau moreno morgan morris mueller muller murphy murray
myers nair nakamura nelson nguyen nielsen nilsson novak nowak okafor okeke oliveira olsen ortiz
parker patel pereira perez peterson petrov pham phillips popescu powell rahman ramirez ramos rao
reddy reyes ricci richardson richter rivera roberts robertson robinson rodrigues rodriguez rogers
romero ross rossi ruiz russell russo sanchez sanders santos sato schmidt schneider schulz shah
sharma silva singh smith stewart sullivan takahashi tan tanaka taylor thompson torres tran turner
wagner walker walsh wang watanabe watson weber williams wilson wong wright wu xu yamamoto yang
yilmaz zhang zhao zhou
"""

GIVEN_NAMES = frozenset(_GIVEN.split())
FAMILY_NAMES = frozenset(_FAMILY.split())
