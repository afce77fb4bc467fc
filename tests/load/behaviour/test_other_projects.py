"""Nav2's trees and MoveIt Pro's Objectives, unmodified."""

from dry_run import DryRunCase
from support import DATA, DataTestCase, stride

TREES = DATA / "bt"
BASE = TREES / "moveit-pro" / "picknik_ur_base_config"

# Lists and counts that a caller or the robot's own nodes would write, and a stub does not.
INPUTS = {
    "arm_on_rail_sim/pick_first_object_in_vector": ["pose_vector"],
    "arm_on_rail_sim/pick_object": ["pose_vector"],
    "arm_on_rail_sim/place_first_object_in_vector": ["pose_vector"],
    "arm_on_rail_sim/place_object": ["corrected_poses"],
    "dual_arm_sim/find_green_block": [
        "Find with prompt::masks3d",
        "Find with prompt::point_cloud_vector",
    ],
    "dual_arm_sim/find_with_prompt": ["masks3d", "point_cloud_vector"],
    "dual_arm_sim/segment_point_cloud_from_text": ["masks3d", "point_cloud_vector"],
    "factory_sim/look_for_bracket_part_subtree": ["additional_clouds"],
    "factory_sim/visualize_bins_and_jig_subtree": ["additional_clouds"],
    "lab_sim/add_poses_to_mtc_task": ["target_poses"],
    "lab_sim/errorcheckvectorsize": ["vector_size"],
    "lab_sim/get_bottle_grasp_via_icp_subtree": ["Segment bottle with SAM3::masks3d"],
    "lab_sim/get_collision_free_grasp_subtree": ["input_grasps"],
    "lab_sim/segment_bottle_subtree": ["masks3d"],
    "lab_sim/vector_and_string_example": ["ErrorCheckVectorSize::vector_size"],
    "picknik_ur_site_config/detect_door_graspable_object": ["masks3d", "door_objects"],
    "picknik_ur_site_config/detect_fixed_handle_graspable_object": ["masks3d", "handle_objects"],
    "picknik_ur_site_config/detect_hinge_line_segment": ["masks3d"],
    "picknik_ur_site_config/open_cabinet_door": ["grasp_poses", "move_along_arc_subframes"],
    "picknik_ur_site_config/open_door_fixed_handle_ml": [
        "Detect Door Graspable Object::masks3d",
        "Detect Door Graspable Object::door_objects",
        "Detect Fixed Handle Graspable Object::masks3d",
        "Detect Fixed Handle Graspable Object::handle_objects",
        "Detect Hinge Line Segment::masks3d",
        "move_along_arc_subframes",
    ],
    "picknik_ur_site_config/pick_apriltag_labeled_object": ["Pick Object::adjusted_poses"],
    "picknik_ur_site_config/pick_object": ["adjusted_poses"],
    "picknik_ur_site_config/pick_place_object": ["adjusted_poses"],
    "picknik_ur_site_config/sample_april_tag": ["num_samples"],
}


class OtherProjects(DataTestCase, DryRunCase):
    def check_and_tick(self, path, libraries, **script):
        self.expect(0, "check", "--stub-unknown", *libraries, path)
        output, _ = self.play(path, {"ticks": 100, "default": "SUCCESS", **script}, *libraries)
        self.assertTrue(any(tick["events"] or tick["status"] == "SUCCESS"
                            for tick in output["ticks"]))
        return output

    def test_nav2(self):
        paths = [path for path in (TREES / "nav2").glob("*.xml") if path.stem != "nav2_tree_nodes"]
        self.assertEqual(len(paths), 15)
        for path in paths:
            with self.subTest(path.name):
                self.check_and_tick(path, [])
        self.expect(0, "check", TREES / "nav2" / "nav2_tree_nodes.xml")

    def test_objectives_and_their_subtrees(self):
        paths = sorted((TREES / "moveit-pro").glob("*/*.xml"))
        self.assertEqual(len(paths), 65)
        for path in paths[::stride(4)]:
            with self.subTest(path.name):
                inputs = dict.fromkeys(INPUTS.get(f"{path.parent.name}/{path.stem}", []), "1")
                # The files of parameters are not among the data.
                self.check_and_tick(path, ["--library", path.parent, "--library", BASE],
                                    inputs=inputs, leaves={"LoadObjectiveParameters": ["SUCCESS"]})

    def test_a_subtree_takes_an_override(self):
        key = "Move to Named Pose::waypoint_name"
        output = self.check_and_tick(TREES / "move-to-known-pose.xml", [], inputs={key: "Home"})
        self.assertEqual(output["ticks"][0]["status"], "SUCCESS")
        self.assertEqual(output["subtrees"][key], "Home")
